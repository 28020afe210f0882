// The fault server: runs each input in a child of its own, and hands back what it printed and, apart from that, what
// the sanitizer reported. It forks before any of the target's code has run. faults/protocol.ts is the other end.
#include "faults.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SCREENING_SHARE 10

#define KEPT_OUTPUT_BYTES (16 << 10)
#define REPLY_BYTES (4 << 20)
// The sanitizer's variables come first in a program, and take less than this.
#define MAPPED_AHEAD_BYTES (16 << 20)

enum { OUT, ERR, STREAMS };

struct request {
  uint32_t input_size, screening, switch_on, half_stack;
};

struct reply {
  struct ending ending;
  uint32_t sanitizer_ended_it, signalled_itself, microseconds, triggered_count, sizes[STREAMS], report_size, samples_size;
};

static struct input current;
static struct fault_record *record;

static size_t read_at(int fd, char *to, size_t size, size_t offset) {
  ssize_t got = pread(fd, to, size, (off_t)offset);
  return got < 0 ? 0 : (size_t)got;
}

// Copies the start and the end of what a child wrote, and closes the file.
static uint32_t take(int fd, size_t kept, char *to) {
  struct stat file;
  if (fstat(fd, &file) != 0) branchmark_fail("fstat");
  size_t written = (size_t)file.st_size, size = read_at(fd, to, written <= kept ? written : kept / 2, 0);
  if (written > kept) {
    size += (size_t)sprintf(to + size, "\n[%zu bytes left out]\n", written - kept);
    size += read_at(fd, to + size, kept / 2, written - kept / 2);
  }
  close(fd);
  return (uint32_t)size;
}

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void halve_stack(void) {
  struct rlimit stack;
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur /= 2;
  setrlimit(RLIMIT_STACK, &stack);
}

// The sanitizer reads a slot of its table of stacks before it writes there, which costs a child two page faults a page.
// With the pages mapped for reading here, it costs one. They all show the kernel's zero page, and so take no memory.
static void map_zeroed_variables(void) {
  extern char __bss_start[], _end[];
  uintptr_t start = (uintptr_t)__bss_start & ~(uintptr_t)(getpagesize() - 1);
  size_t size = (uintptr_t)_end - start;
  madvise((void *)start, size < MAPPED_AHEAD_BYTES ? size : MAPPED_AHEAD_BYTES, MADV_POPULATE_READ);
}

static void sample_child(int pid, bool is_spinning) { branchmark_sample_child(pid, record, is_spinning); }

static void become_target(const int streams[STREAMS]) {
  dup2(streams[OUT], STDOUT_FILENO), dup2(streams[ERR], STDERR_FILENO);
  for (int i = 0; i < STREAMS; i++) close(streams[i]);
  // Our limit on the size of output must not be what kills it.
  signal(SIGXFSZ, SIG_IGN);
  // LeakSanitizer stops the process by tracing it.
  prctl(PR_SET_DUMPABLE, 1);
  branchmark_report_to(record);
  errno = 0;
}

// Returns in each child, and never in the server.
__attribute__((constructor(101))) static void serve(void) {
  if (!branchmark_is_server()) return;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  struct child_report *report = branchmark_reserve(sizeof *report, MAP_SHARED);
  uint8_t *data = branchmark_reserve((size_t)branchmark_settings.max_input_bytes, MAP_SHARED);
  uint8_t *triggered = branchmark_reserve(MAX_SWITCHES, MAP_SHARED);
  struct reply *reply = branchmark_reserve(REPLY_BYTES, MAP_SHARED);
  record = branchmark_reserve(sizeof *record, MAP_SHARED);
  map_zeroed_variables();
  branchmark_greet();

  for (;;) {
    struct request request;
    branchmark_receive(&request, sizeof request);
    if (request.input_size > branchmark_settings.max_input_bytes) branchmark_fail("request too large");
    branchmark_receive(data, request.input_size);
    current = (struct input){data, request.input_size};
    branchmark_switch_on = request.switch_on;
    branchmark_triggered = request.screening ? memset(triggered, 0, MAX_SWITCHES) : NULL;
    memset(record, 0, offsetof(struct fault_record, report));
    int streams[STREAMS];
    for (int i = 0; i < STREAMS; i++)
      if ((streams[i] = memfd_create("output", MFD_CLOEXEC)) < 0) branchmark_fail("memfd_create");

    int64_t began = now();
    // The sanitizers' handlers for fork take longer than most runs, and a lone thread has no need of them.
    pid_t child = branchmark_fork(current, report, _Fork);
    if (child == 0) {
      if (request.half_stack) halve_stack();
      become_target(streams);
      return;
    }
    int64_t cpu = branchmark_settings.cpu_microseconds / (request.screening ? SCREENING_SHARE : 1);
    *reply = (struct reply){0};
    struct allowance allowed = {cpu, branchmark_settings.memory_bytes, request.screening ? NULL : sample_child};
    reply->ending = branchmark_finish(child, report, allowed);
    reply->signalled_itself = record->signalled_itself;
    reply->sanitizer_ended_it = report->sanitizer_ended_it;
    reply->microseconds = (uint32_t)(now() - began);

    uint32_t *ids = (uint32_t *)(reply + 1);
    for (uint32_t id = 0; request.screening && id < MAX_SWITCHES; id++)
      if (triggered[id]) ids[reply->triggered_count++] = id;
    char *end = (char *)(ids + reply->triggered_count);
    for (int i = 0; i < STREAMS; i++) end += reply->sizes[i] = take(streams[i], KEPT_OUTPUT_BYTES, end);
    // The child could write anywhere in the record.
    reply->report_size = record->report_size < MAX_REPORT_BYTES ? record->report_size : MAX_REPORT_BYTES;
    end = mempcpy(end, record->report, reply->report_size);
    reply->samples_size = (uint32_t)branchmark_print_samples(record, end, (size_t)((char *)reply + REPLY_BYTES - end));
    end += reply->samples_size;
    branchmark_send(reply, (size_t)(end - (char *)reply));
  }
}

bool branchmark_serve(struct input *input) {
  *input = current;
  return branchmark_report != NULL;
}
