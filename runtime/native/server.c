// The fork server: runs each input in a child of its own and hands back the child's counters.
// protocol.ts is the other end. Between forks the server never touches the heap, so every child starts alike.
#include "runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define SETTINGS "BRANCHMARK_SERVE"
#define HELLO 0x4b524d42u
#define UNFORKABLE 113

extern char branchmark_counters_start[], branchmark_counters_end[];
extern void __llvm_profile_set_dumped(void);
extern int __real_main(int argc, char **argv, char **envp);
// Defined by harness_main.c, which starts the server itself once the harness is initialised.
extern const bool branchmark_is_harness __attribute__((weak));

struct child_report *branchmark_report;

struct request {
  uint32_t input_size, watched_count;
};

struct reply {
  uint32_t outcome, detail, counter_count, frame_count;
};

static struct {
  long long cpu_microseconds, memory_bytes, max_input_bytes;
  int pinned, input_on_stdin;
} settings;

static struct input current;
// Volatile, or the optimiser runs the constructor below at compile time, where this is still -1.
static volatile int requests = -1;
static int replies = -1, diagnostics = STDERR_FILENO;

static _Noreturn void fail(const char *step) {
  dprintf(diagnostics, "fork server: %s: %s\n", step, strerror(errno));
  _exit(70);
}

static void *reserve(size_t size, int sharing) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) fail("mmap");
  return memory;
}

static void receive(void *buffer, size_t size) {
  for (char *next = buffer; size > 0;) {
    ssize_t got = read(requests, next, size);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) _exit(0);
    next += got;
    size -= (size_t)got;
  }
}

static void silence(int fd) {
  int null = open("/dev/null", O_RDWR);
  if (null < 0 || dup2(null, fd) < 0) fail("/dev/null");
  close(null);
}

// Runs before any constructor, so nothing that the target prints can reach the protocol's streams.
static void take_streams(int argc, char **argv, char **envp) {
  (void)argc;
  int found = 0;
  for (char **entry = envp; *entry && found != 5; entry++)
    found = sscanf(*entry, SETTINGS "=%lld %lld %lld %d %d", &settings.cpu_microseconds, &settings.memory_bytes,
                   &settings.max_input_bytes, &settings.pinned, &settings.input_on_stdin);
  if (found != 5) return;

  branchmark_pinned = settings.pinned;
  int persona = personality(0xffffffff);
  if (settings.pinned && !(persona & ADDR_NO_RANDOMIZE)) {
    if (personality((unsigned long)persona | ADDR_NO_RANDOMIZE) < 0) fail("pinning the address layout");
    execve(argv[0], argv, envp);
    fail("execve");
  }
  requests = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 10);
  replies = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10);
  diagnostics = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 10);
  silence(STDIN_FILENO);
  silence(STDOUT_FILENO);
}
__attribute__((section(".preinit_array"), used)) static void (*const early)(int, char **, char **) = take_streams;

static rlim_t private_bytes(void) {
  char text[8192] = {0};
  int fd = open("/proc/self/status", O_RDONLY);
  if (fd < 0 || read(fd, text, sizeof text - 1) < 0) fail("/proc/self/status");
  close(fd);
  const char *field = strstr(text, "VmData:");
  return field ? strtoull(field + strlen("VmData:"), NULL, 10) * 1024 : 0;
}

// Otherwise an uninitialised local in the target would hold what earlier inputs left on the server's stack.
__attribute__((noinline)) static void wipe_stack(void) {
  char area[16384];
  explicit_bzero(area, sizeof area);
}

static struct reply classify(bool in_time, int status, const struct child_report *report) {
  if (report->out_of_memory) return (struct reply){.outcome = OUT_OF_MEMORY};
  if (!in_time) return (struct reply){.outcome = TIMEOUT};
  if (WIFSIGNALED(status)) return (struct reply){.outcome = CRASH, .detail = (uint32_t)WTERMSIG(status)};
  bool ok = WEXITSTATUS(status) == 0 && (!&branchmark_is_harness || report->harness_returned);
  return (struct reply){.outcome = ok ? OK : EXIT, .detail = (uint32_t)WEXITSTATUS(status)};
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
  if (!branchmark_share(branchmark_counters_start, branchmark_counters_end)) fail("sharing the counters");
  uint64_t *counters = (uint64_t *)(void *)branchmark_counters_start;
  size_t total = (size_t)(branchmark_counters_end - branchmark_counters_start) / sizeof *counters;

  // What ran before this point belongs to every input, as it would in a process of the input's own.
  double *initial_counts = reserve((total + 1) * sizeof(double), MAP_PRIVATE);
  uint32_t *initial_indices = reserve((total + 1) * sizeof(uint32_t), MAP_PRIVATE);
  uint32_t initial_count = drain(counters, total, initial_counts, initial_indices);

  // These are shared mappings only because fork does not copy their page tables.
  struct child_report *report = reserve(sizeof *report, MAP_SHARED);
  uint8_t *data = reserve((size_t)settings.max_input_bytes, MAP_SHARED);
  uint32_t *watched = reserve(MAX_WATCHED * sizeof *watched, MAP_SHARED);
  size_t indices_size = (total + 1) * sizeof(uint32_t);
  size_t reply_size = sizeof(struct reply) + (total + 1 + MAX_FRAMES) * sizeof(double) + indices_size;
  struct reply *reply = reserve(reply_size, MAP_SHARED);
  uint32_t *indices = reserve(indices_size, MAP_SHARED);
  double *numbers = (double *)(reply + 1);

  free(malloc(1));
  struct rlimit memory;
  getrlimit(RLIMIT_DATA, &memory);
  rlim_t allowed = private_bytes() + (rlim_t)settings.memory_bytes;
  memory.rlim_cur = allowed < memory.rlim_max ? allowed : memory.rlim_max;
  int scratch = open("/tmp", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (scratch < 0) fail("/tmp");
  prctl(PR_SET_DUMPABLE, 0);
  sigset_t blocked, original;
  sigfillset(&blocked);
  sigprocmask(SIG_BLOCK, &blocked, &original);
  struct sigaction plain = {.sa_handler = SIG_DFL}, on_child;
  sigaction(SIGCHLD, &plain, &on_child);
  fflush(NULL);
  silence(STDERR_FILENO);
  if (!branchmark_write_all(replies, &(uint32_t){HELLO}, sizeof(uint32_t))) fail("hello");

  for (;;) {
    struct request request;
    receive(&request, sizeof request);
    if (request.input_size > settings.max_input_bytes || request.watched_count > MAX_WATCHED) fail("request too large");
    receive(watched, request.watched_count * sizeof *watched);
    receive(data, request.input_size);
    current = (struct input){data, request.input_size};

    branchmark_clear_scratch(scratch);
    if (!&branchmark_is_harness && !branchmark_write_input(current)) fail(INPUT_PATH);
    for (uint32_t i = 0; i < initial_count; i++) counters[initial_indices[i]] = (uint64_t)initial_counts[i];
    report->harness_returned = report->out_of_memory = report->frame_count = 0;
    wipe_stack();

    pid_t child = fork();
    if (child < 0) fail("fork");
    if (child == 0) {
      setpgid(0, 0);
      close(requests), close(replies), close(diagnostics), close(scratch);
      setrlimit(RLIMIT_DATA, &memory);
      if (on_child.sa_handler != SIG_DFL) sigaction(SIGCHLD, &on_child, NULL);
      sigprocmask(SIG_SETMASK, &original, NULL);
      if (settings.input_on_stdin) close(STDIN_FILENO), open(INPUT_PATH, O_RDONLY);
      branchmark_report = report;
      branchmark_watch(counters, watched, request.watched_count);
      errno = 0;
      return;
    }

    int status;
    bool in_time = branchmark_wait(child, settings.cpu_microseconds, &status);
    branchmark_kill_strays();

    *reply = classify(in_time, status, report);
    uint32_t count = reply->counter_count = drain(counters, total, numbers, indices);
    uint32_t frames = reply->frame_count = report->frame_count < MAX_FRAMES ? report->frame_count : 0;
    for (uint32_t i = 0; i < frames; i++)
      numbers[count + i] = (double)((intptr_t)report->frames[i] - (intptr_t)&branchmark_probe);
    memcpy(numbers + count + frames, indices, count * sizeof *indices);
    size_t size = sizeof *reply + (count + frames) * sizeof *numbers + count * sizeof *indices;
    if (!branchmark_write_all(replies, reply, size)) _exit(0);
  }
}

// Forking after the target has initialised saves that work for each input, and is right only if a fork copies all that
// it set up. A trial process finds out. If not, the server starts here and each child initialises for itself.
static int things_before_trial = -1;

__attribute__((constructor(101))) static void choose_where_to_fork(void) {
  if (requests < 0) return;
  unsetenv(SETTINGS);
  __llvm_profile_set_dumped();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t trial = fork();
  if (trial < 0) fail("fork");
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
  if (requests < 0) return false;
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
