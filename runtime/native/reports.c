// Reports the faults that libFuzzer would, in the sanitizers' form, and records those with the sanitizers' own. On stderr
// a target could forge them.
#include "faults.h"

#include <errno.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// UndefinedBehaviorSanitizer alone has no allocator, and never calls the hooks.
extern int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                                     void (*)(const volatile void *));

extern int __real_raise(int), __real_kill(pid_t, int), __real_pthread_kill(pthread_t, int);

// No process has so many files open, so a sanitizer's own copy of its report goes nowhere.
#define NO_DESCRIPTOR (1 << 30)
// A fault this near to the stack pointer is an overflow of the stack.
#define NEAR_THE_STACK (64 << 10)

struct fault_record *branchmark_record;
static pid_t reporter, server;

// A sanitizer calls this with all that it prints. The functions that it intercepts cannot be used here.
void __sanitizer_on_print(const char *text) {
  struct fault_record *record = branchmark_record;
  if (!record || getpid() != reporter) return;
  while (*text && record->report_size < MAX_REPORT_BYTES) record->report[record->report_size++] = *text++;
}

static _Noreturn void leave(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

static _Noreturn void report(const char *class, const char *detail, size_t figure, int status) {
  char line[200];
  snprintf(line, sizeof line, "==%d==ERROR: Branchmark: %s (%s %zu)\n", reporter, class, detail, figure);
  __sanitizer_on_print(line);
  __sanitizer_print_stack_trace();
  snprintf(line, sizeof line, "SUMMARY: Branchmark: %s\n", class);
  __sanitizer_on_print(line);
  leave(status);
}

static void allocated(const volatile void *memory, size_t size) {
  (void)memory;
  if (size > (size_t)branchmark_settings.memory_bytes) report("out-of-memory", "a request for bytes:", size, 1);
  branchmark_sample_heap(size);
}

static void freed(const volatile void *memory) { (void)memory; }

// A process that the target starts may end as it likes, and so may a plain command.
static bool is_fault(int status) { return &branchmark_is_harness && (status & 0xff) != 0 && getpid() == reporter; }

static void exiting(int status, void *unused) {
  (void)unused;
  // LeakSanitizer runs next. A pointer that a finished function left on the stack would hide a leak from it.
  branchmark_wipe_stack();
  if (!is_fault(status)) return;
  fflush(NULL);
  report("exit", "with status", (size_t)(status & 0xff), status);
}

_Noreturn void __wrap__exit(int status) {
  if (is_fault(status)) report("exit", "with status", (size_t)(status & 0xff), status);
  leave(status);
}
extern __typeof(__wrap__exit) __wrap__Exit __attribute__((alias("__wrap__exit")));

// These tell a signal that the target sent from one that came from outside, which is no verdict on the input.
int __wrap_raise(int number) {
  if (branchmark_record) branchmark_record->signalled_itself = (uint32_t)number;
  return __real_raise(number);
}

int __wrap_pthread_kill(pthread_t thread, int number) {
  if (branchmark_record) branchmark_record->signalled_itself = (uint32_t)number;
  return __real_pthread_kill(thread, number);
}

int __wrap_kill(pid_t pid, int number) {
  if (!branchmark_record) return __real_kill(pid, number);
  // The record would die with the server, and the input would get an error in place of its verdict.
  if (number != 0 && (pid == server || pid == -1)) {
    errno = EPERM;
    return -1;
  }
  if (pid <= 0 || pid == reporter) branchmark_record->signalled_itself = (uint32_t)number;
  return __real_kill(pid, number);
}

int __wrap_killpg(pid_t group, int number) { return __wrap_kill(-group, number); }

static void dying(void) {
  if (getpid() == reporter) branchmark_report->sanitizer_ended_it = 1;
}

static struct sigaction sanitizers_handler;

// No unwinder can start from a call to a bad address, so the fault is moved to the call.
static void on_segv(int number, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  if ((greg_t)info->si_addr == registers[REG_RIP]) {
    registers[REG_RIP] = *(greg_t *)registers[REG_RSP] - 1;
    registers[REG_RSP] += 8;
  } else if (llabs((greg_t)info->si_addr - registers[REG_RSP]) < NEAR_THE_STACK) {
    branchmark_sample_overflow((uintptr_t)registers[REG_RSP]);
  }
  sanitizers_handler.sa_sigaction(number, info, context);
}

static void wrap_segv(void) {
  if (sigaction(SIGSEGV, NULL, &sanitizers_handler) != 0 || !(sanitizers_handler.sa_flags & SA_SIGINFO)) return;
  struct sigaction ours = sanitizers_handler;
  ours.sa_sigaction = on_segv;
  sigaction(SIGSEGV, &ours, NULL);
}

void branchmark_report_to(struct fault_record *record) {
  wrap_segv();
  branchmark_allow_sampling();
  branchmark_record = record;
  reporter = getpid();
  server = getppid();
  __sanitizer_set_report_fd((void *)(intptr_t)NO_DESCRIPTOR);
  __sanitizer_set_death_callback(dying);
  __sanitizer_install_malloc_and_free_hooks(allocated, freed);
  on_exit(exiting, NULL);
}
