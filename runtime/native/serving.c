#include "serving.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SETTINGS "BRANCHMARK_SERVE"
#define HELLO 0x4b524d42u

struct branchmark_settings branchmark_settings;
struct child_report *branchmark_report;
bool branchmark_pinned;

// Volatile, or the optimiser runs a server's constructor at compile time, where this is still -1.
static volatile int requests = -1;
static int replies = -1, diagnostics = STDERR_FILENO, scratch;
static sigset_t original_mask;
static struct sigaction on_child;

bool branchmark_is_server(void) {
  if (requests >= 0) unsetenv(SETTINGS);
  return requests >= 0;
}

_Noreturn void branchmark_fail(const char *step) {
  dprintf(diagnostics, "fork server: %s: %s\n", step, strerror(errno));
  _exit(70);
}

void *branchmark_reserve(size_t size, int sharing) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) branchmark_fail("mmap");
  return memory;
}

void branchmark_receive(void *buffer, size_t size) {
  for (char *next = buffer; size > 0;) {
    ssize_t got = read(requests, next, size);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) _exit(0);
    next += got;
    size -= (size_t)got;
  }
}

void branchmark_send(const void *data, size_t size) {
  if (!branchmark_write_all(replies, data, size)) _exit(0);
}

static void silence(int fd) {
  int null = open("/dev/null", O_RDWR);
  if (null < 0 || dup2(null, fd) < 0) branchmark_fail("/dev/null");
  close(null);
}

// Runs before any constructor, so nothing that the target prints can reach the protocol's streams.
static void take_streams(int argc, char **argv, char **envp) {
  (void)argc;
  struct branchmark_settings *given = &branchmark_settings;
  int found = 0;
  for (char **entry = envp; *entry && found != 5; entry++)
    found = sscanf(*entry, SETTINGS "=%lld %lld %lld %d %d", &given->cpu_microseconds, &given->memory_bytes,
                   &given->max_input_bytes, &given->pinned, &given->input_on_stdin);
  if (found != 5) return;

  branchmark_pinned = given->pinned;
  int persona = personality(0xffffffff);
  if (given->pinned && !(persona & ADDR_NO_RANDOMIZE)) {
    if (personality((unsigned long)persona | ADDR_NO_RANDOMIZE) < 0) branchmark_fail("pinning the address layout");
    execve(argv[0], argv, envp);
    branchmark_fail("execve");
  }
  requests = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 10);
  replies = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10);
  diagnostics = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 10);
  silence(STDIN_FILENO);
  silence(STDOUT_FILENO);
}
__attribute__((section(".preinit_array"), used)) static void (*const early)(int, char **, char **) = take_streams;

void branchmark_greet(void) {
  scratch = open("/tmp", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (scratch < 0) branchmark_fail("/tmp");
  prctl(PR_SET_DUMPABLE, 0);
  sigset_t blocked;
  sigfillset(&blocked);
  sigprocmask(SIG_BLOCK, &blocked, &original_mask);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
  fflush(NULL);
  silence(STDERR_FILENO);
  branchmark_send(&(uint32_t){HELLO}, sizeof(uint32_t));
}

__attribute__((noinline)) void branchmark_wipe_stack(void) {
  char area[16384];
  explicit_bzero(area, sizeof area);
}

int branchmark_fork(struct input input, struct child_report *report, int (*fork)(void)) {
  branchmark_clear_scratch(scratch);
  if (!&branchmark_is_harness && !branchmark_write_file(INPUT_PATH, input)) branchmark_fail(INPUT_PATH);
  memset(report, 0, offsetof(struct child_report, frames));
  // Otherwise an uninitialised local in the target would hold what earlier inputs left on the server's stack.
  branchmark_wipe_stack();
  pid_t child = fork();
  if (child < 0) branchmark_fail("fork");
  if (child > 0) return child;

  setpgid(0, 0);
  close(requests), close(replies), close(diagnostics), close(scratch);
  if (on_child.sa_handler != SIG_DFL) sigaction(SIGCHLD, &on_child, NULL);
  sigprocmask(SIG_SETMASK, &original_mask, NULL);
  if (branchmark_settings.input_on_stdin) close(STDIN_FILENO), open(INPUT_PATH, O_RDONLY);
  branchmark_report = report;
  return 0;
}

struct ending branchmark_finish(int child, const struct child_report *report, struct allowance allowed) {
  int status;
  enum outcome stopped = branchmark_wait(child, allowed, &status);
  branchmark_kill_strays();
  if (report->out_of_memory) return (struct ending){OUT_OF_MEMORY, 0};
  if (stopped != OK) return (struct ending){stopped, 0};
  if (WIFSIGNALED(status)) return (struct ending){CRASH, (uint32_t)WTERMSIG(status)};
  bool ok = WEXITSTATUS(status) == 0 && (!&branchmark_is_harness || report->harness_returned);
  return (struct ending){ok ? OK : EXIT, (uint32_t)WEXITSTATUS(status)};
}
