name: libpcap
description: libpcap is a packet capture library; the harness compiles an input's filter expression and applies it to the input's capture file.
domain: network
language: c
source:
  debian: libpcap_1.10.3.orig.tar.gz
  url: https://www.tcpdump.org/release/libpcap-1.10.3.tar.gz
  sha256: 2a8885c403516cf7b0933ed4b14d6caa30e02052489ebd414dc75ac52e7559e6
packages: [bison, flex]
build: |
  # The probes must not be instrumented, so only make gets $CFLAGS. No input reaches live capture.
  CFLAGS=-O0 ./configure --with-pcap=null --disable-shared --disable-usb --disable-netmap --disable-bluetooth \
    --disable-dbus --disable-rdma --without-libnl --without-dpdk --without-dag --without-septel --without-snf \
    --without-turbocap
  make CFLAGS="$CFLAGS" libpcap.a
  lookups=-Wl,--wrap=getaddrinfo,--wrap=gethostbyname,--wrap=getnetbyname_r,--wrap=getprotobyname_r,--wrap=ether_hostton
  $CC $CFLAGS -Wall -Wextra -Werror -I. testprogs/fuzz/fuzz_both.c "$SRC/no_lookups.c" libpcap.a $lookups $LIB_FUZZING_ENGINE -o "$OUT/harness"
  python3 "$SRC/seeds.py" "$OUT/harness_seed_corpus"
harness: harness
inputFormat: >-
  One byte N from 1 to 255, then N bytes of filter expression in pcap-filter syntax, then a whole capture file in pcap or
  pcapng format. The last of the N bytes is replaced by NUL, so the expression has at most N - 1 characters. The filter
  is compiled, with the optimizer on and for the file's link type, only if the file's header is valid; packets are read
  and filtered only if it compiles. Names of hosts, networks, ports and protocols are never found in the system's
  databases or in DNS, so use numbers and the filter language's own keywords.
dictionary: pcap.dict
crash:
  leaks: true
