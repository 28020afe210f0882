// Reads the capture file itself: libpcap is a target of its own, and as a system library would differ between machines.
#include <config.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "netdissect-stdinc.h"
#include "netdissect.h"
#include "print.h"

enum { FILE_HEADER = 24, LINK_TYPE_AT = 20, MAX_PACKETS = 16 };

struct record {
  uint32_t seconds, microseconds, captured, length;
};

const char *pcap_datalink_val_to_name(int type) {
  (void)type;
  return NULL;
}

const char *pcap_strerror(int error) { return strerror(error); }

struct pcap_etherent *pcap_next_etherent(FILE *file) {
  (void)file;
  return NULL;
}

static int format_only(netdissect_options *options, const char *format, ...) {
  (void)options;
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  return length;
}

static netdissect_options given = {
    .ndo_nflag = 1,
    .ndo_eflag = 1,
    .ndo_vflag = 3,
    .ndo_Sflag = 1,
    .ndo_tflag = 1,
    .ndo_snaplen = MAXIMUM_SNAPLEN,
    .program_name = "tcpdump",
};

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  ndo_set_function_pointers(&given);
  given.ndo_printf = format_only;
  init_print(&given, 0, 0);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < FILE_HEADER) return 0;
  int link_type = data[LINK_TYPE_AT] | data[LINK_TYPE_AT + 1] << 8;
  if (!has_printer(link_type)) return 0;
  netdissect_options options = given;
  options.ndo_if_printer = get_if_printer(link_type);

  struct record record;
  for (size_t at = FILE_HEADER, count = 1; size - at >= sizeof record && count <= MAX_PACKETS; count++) {
    memcpy(&record, data + at, sizeof record);
    at += sizeof record;
    struct pcap_pkthdr header = {.caplen = record.captured < size - at ? record.captured : (uint32_t)(size - at)};
    header.len = record.length > header.caplen ? record.length : header.caplen;
    // A copy of its own lets a sanitizer see a read past the packet.
    uint8_t *packet = memcpy(malloc(header.caplen), data + at, header.caplen);
    pretty_print_packet(&options, &header, packet, (u_int)count);
    free(packet);
    at += header.caplen;
  }
  return 0;
}
