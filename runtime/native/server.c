// The coverage server: runs each input in a child of its own and hands back the child's counters.
// protocol.ts is the other end. Between forks the server never touches the heap, so every child starts alike.
#include "serving.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNFORKABLE 113

extern char branchmark_counters_start[], branchmark_counters_end[];
extern void __llvm_profile_set_dumped(void);
extern int __real_main(int argc, char **argv, char **envp);

struct request {
  uint32_t input_size, watched_count;
};

struct reply {
  struct ending ending;
  uint32_t counter_count, frame_count;
};

static struct input current;

static rlim_t private_bytes(void) {
  char text[8192] = {0};
  int fd = open("/proc/self/status", O_RDONLY);
  if (fd < 0 || read(fd, text, sizeof text - 1) < 0) branchmark_fail("/proc/self/status");
  close(fd);
  const char *field = strstr(text, "VmData:");
  return field ? strtoull(field + strlen("VmData:"), NULL, 10) * 1024 : 0;
}

// Moves the counters that are not zero into counts and indices, and leaves them zero.
static uint32_t drain(uint64_t *counters, size_t total, double *counts, uint32_t *indices) {
  uint32_t found = 0;
  for (size_t block = 0; block < total; block += 16) {
    uint64_t any = 0;
    for (size_t i = block; i < block + 16; i++) any |= counters[i];
    if (!any) continue;
    for (size_t i = block; i < block + 16; i++) {
      counts[found] = (double)(int64_t)counters[i];
      indices[found] = (uint32_t)i;
      found += counters[i] != 0;
      counters[i] = 0;
    }
  }
  return found;
}

// Returns in each child, and never in the server.
static void serve(void) {
  if (!branchmark_share(branchmark_counters_start, branchmark_counters_end)) branchmark_fail("sharing the counters");
  uint64_t *counters = (uint64_t *)(void *)branchmark_counters_start;
  size_t total = (size_t)(branchmark_counters_end - branchmark_counters_start) / sizeof *counters;

  // What ran before this point belongs to every input, as it would in a process of the input's own.
  double *initial_counts = branchmark_reserve((total + 1) * sizeof(double), MAP_PRIVATE);
  uint32_t *initial_indices = branchmark_reserve((total + 1) * sizeof(uint32_t), MAP_PRIVATE);
  uint32_t initial_count = drain(counters, total, initial_counts, initial_indices);

  // These are shared mappings only because fork does not copy their page tables.
  struct child_report *report = branchmark_reserve(sizeof *report, MAP_SHARED);
  uint8_t *data = branchmark_reserve((size_t)branchmark_settings.max_input_bytes, MAP_SHARED);
  uint32_t *watched = branchmark_reserve(MAX_WATCHED * sizeof *watched, MAP_SHARED);
  size_t indices_size = (total + 1) * sizeof(uint32_t);
  size_t reply_size = sizeof(struct reply) + (total + 1 + MAX_FRAMES) * sizeof(double) + indices_size;
  struct reply *reply = branchmark_reserve(reply_size, MAP_SHARED);
  uint32_t *indices = branchmark_reserve(indices_size, MAP_SHARED);
  double *numbers = (double *)(reply + 1);

  free(malloc(1));
  struct rlimit memory;
  getrlimit(RLIMIT_DATA, &memory);
  rlim_t allowed = private_bytes() + (rlim_t)branchmark_settings.memory_bytes;
  memory.rlim_cur = allowed < memory.rlim_max ? allowed : memory.rlim_max;
  branchmark_greet();

  for (;;) {
    struct request request;
    branchmark_receive(&request, sizeof request);
    if (request.input_size > branchmark_settings.max_input_bytes || request.watched_count > MAX_WATCHED)
      branchmark_fail("request too large");
    branchmark_receive(watched, request.watched_count * sizeof *watched);
    branchmark_receive(data, request.input_size);
    current = (struct input){data, request.input_size};

    for (uint32_t i = 0; i < initial_count; i++) counters[initial_indices[i]] = (uint64_t)initial_counts[i];
    pid_t child = branchmark_fork(current, report, fork);
    if (child == 0) {
      setrlimit(RLIMIT_DATA, &memory);
      branchmark_watch(counters, watched, request.watched_count);
      errno = 0;
      return;
    }

    reply->ending = branchmark_finish(child, report, (struct allowance){branchmark_settings.cpu_microseconds, 0, NULL});
    uint32_t count = reply->counter_count = drain(counters, total, numbers, indices);
    uint32_t frames = reply->frame_count = report->frame_count < MAX_FRAMES ? report->frame_count : 0;
    for (uint32_t i = 0; i < frames; i++)
      numbers[count + i] = (double)((intptr_t)report->frames[i] - (intptr_t)&branchmark_probe);
    memcpy(numbers + count + frames, indices, count * sizeof *indices);
    size_t size = sizeof *reply + (count + frames) * sizeof *numbers + count * sizeof *indices;
    branchmark_send(reply, size);
  }
}

// Forking after the target has initialised saves that work for each input, and is right only if a fork copies all that
// it set up. A trial process finds out. If not, the server starts here and each child initialises for itself.
static int things_before_trial = -1;

__attribute__((constructor(101))) static void choose_where_to_fork(void) {
  if (!branchmark_is_server()) return;
  __llvm_profile_set_dumped();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t trial = fork();
  if (trial < 0) branchmark_fail("fork");
  if (trial == 0) {
    things_before_trial = branchmark_unforkable_things();
    return;
  }
  int status;
  waitpid(trial, &status, 0);
  branchmark_kill_strays();
  if (WIFEXITED(status) && WEXITSTATUS(status) == UNFORKABLE) serve();
}

bool branchmark_serve(struct input *input) {
  if (!branchmark_is_server()) return false;
  if (things_before_trial >= 0) _exit(branchmark_unforkable_things() > things_before_trial ? UNFORKABLE : 0);
  if (!branchmark_report) serve();
  *input = current;
  return true;
}

int __wrap_main(int argc, char **argv, char **envp) {
  struct input input;
  if (!&branchmark_is_harness) branchmark_serve(&input);
  return __real_main(argc, argv, envp);
}
