// Lets libFuzzer drive a plain program: each input runs the program's main in a child, with shared counters.
// That happens when it starts as PROGRAM ARGS... --branchmark-fuzz CPU_MICROSECONDS FUZZER_FLAGS...
#include "runtime.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

extern char branchmark_counters_start[], branchmark_counters_end[];
extern int __real_main(int argc, char **argv, char **envp);
extern int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*run)(const uint8_t *data, size_t size));
// libFuzzer names its files by this, and Branchmark takes only those whose name fits.
extern void sha1(const uint8_t *data, size_t size, uint8_t *hash) __asm__("_ZN6fuzzer11ComputeSHA1EPKhmPh");

// Where /tmp is not ours alone, the input is only at this descriptor.
#define INPUT_FD 901
#define INPUT_FD_PATH "/proc/self/fd/901"

static int program_argc, scratch = -1;
static char **program_argv;
static long long cpu_microseconds;

// Registered last, so it runs first, and libFuzzer's own handler never takes the child's exit for a fault.
static void leave(void) { _exit(0); }

// Fuzzing goes on after a fault, and tends to repeat it, so ever fewer are kept.
static void keep_fault(struct input input) {
  static unsigned long seen, next = 1;
  const char *prefix = getenv("BRANCHMARK_FAULTS");
  if (!prefix || ++seen < next) return;
  next = seen + 1 + seen / 16;
  uint8_t hash[20];
  sha1(input.data, input.size, hash);
  char path[256], *end = path + sprintf(path, "%.200s", prefix);
  for (size_t i = 0; i < sizeof hash; i++) end += sprintf(end, "%02x", hash[i]);
  branchmark_write_file(path, input);
}

static bool place(struct input input) {
  if (scratch < 0)
    return ftruncate(INPUT_FD, 0) == 0 && pwrite(INPUT_FD, input.data, input.size, 0) == (ssize_t)input.size;
  branchmark_clear_scratch(scratch);
  return branchmark_write_file(INPUT_PATH, input);
}

static int run(const uint8_t *data, size_t size) {
  if (!place((struct input){data, size})) abort();
  pid_t child = fork();
  if (child < 0) abort();
  if (child == 0) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < 32; number++) signal(number, SIG_DFL);
    int null = open("/dev/null", O_WRONLY);
    dup2(open(scratch < 0 ? INPUT_FD_PATH : INPUT_PATH, O_RDONLY), STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    if (scratch >= 0) dup2(null, STDERR_FILENO);
    atexit(leave);
    exit(__real_main(program_argc, program_argv, environ));
  }
  int status;
  bool in_time = branchmark_wait(child, (struct allowance){cpu_microseconds, 0, NULL}, &status) == OK;
  branchmark_kill_strays();
  if (in_time && !WIFSIGNALED(status)) return 0;
  // Whoever runs the fuzzer by hand expects it to stop here and save the input, as it does for a harness.
  if (scratch < 0 && in_time) raise(SIGABRT);
  keep_fault((struct input){data, size});
  // -1 keeps it out of the corpus.
  return -1;
}

int __wrap_main(int argc, char **argv, char **envp) {
  while (program_argc < argc && strcmp(argv[program_argc], "--branchmark-fuzz") != 0) program_argc++;
  if (program_argc + 1 >= argc) return __real_main(argc, argv, envp);

  cpu_microseconds = atoll(argv[program_argc + 1]);
  program_argv = argv;
  argv[program_argc] = NULL;
  char **fuzzer_argv = argv + program_argc + 1;
  int fuzzer_argc = argc - program_argc - 1;
  fuzzer_argv[0] = argv[0];

  sigset_t ended;
  sigemptyset(&ended);
  sigaddset(&ended, SIGCHLD);
  sigprocmask(SIG_BLOCK, &ended, NULL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // /tmp is emptied before each input, which only a sandbox made for this one process can allow.
  bool ready = getenv("BRANCHMARK_OWNS_TMP") ? (scratch = open("/tmp", O_RDONLY | O_DIRECTORY)) >= 0
                                             : dup2(memfd_create("input", MFD_CLOEXEC), INPUT_FD) >= 0;
  if (!ready || !branchmark_share(branchmark_counters_start, branchmark_counters_end)) abort();
  return LLVMFuzzerRunDriver(&fuzzer_argc, &fuzzer_argv, run);
}
