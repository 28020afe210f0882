// Reports the faults that libFuzzer would, in the sanitizers' form and on their channel. libFuzzer's own go to stderr,
// where a target could forge them.
#include "faults.h"

#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// UndefinedBehaviorSanitizer alone has no allocator, and never calls the hooks.
extern int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                                     void (*)(const volatile void *));

static int channel;
static pid_t reporter;

static _Noreturn void leave(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

static _Noreturn void report(const char *class, const char *detail, size_t figure, int status) {
  dprintf(channel, "==%d==ERROR: Branchmark: %s (%s %zu)\n", reporter, class, detail, figure);
  __sanitizer_print_stack_trace();
  dprintf(channel, "SUMMARY: Branchmark: %s\n", class);
  leave(status);
}

static void allocated(const volatile void *memory, size_t size) {
  (void)memory;
  if (size > (size_t)branchmark_settings.memory_bytes) report("out-of-memory", "a request for bytes:", size, 1);
}

static void freed(const volatile void *memory) { (void)memory; }

// A process that the target starts may end as it likes, and so may a plain command.
static bool is_fault(int status) { return &branchmark_is_harness && (status & 0xff) != 0 && getpid() == reporter; }

static void exiting(int status, void *unused) {
  (void)unused;
  if (!is_fault(status)) return;
  fflush(NULL);
  report("exit", "with status", (size_t)(status & 0xff), status);
}

_Noreturn void __wrap__exit(int status) {
  if (is_fault(status)) report("exit", "with status", (size_t)(status & 0xff), status);
  leave(status);
}
extern __typeof(__wrap__exit) __wrap__Exit __attribute__((alias("__wrap__exit")));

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
  }
  sanitizers_handler.sa_sigaction(number, info, context);
}

static void wrap_segv(void) {
  if (sigaction(SIGSEGV, NULL, &sanitizers_handler) != 0 || !(sanitizers_handler.sa_flags & SA_SIGINFO)) return;
  struct sigaction ours = sanitizers_handler;
  ours.sa_sigaction = on_segv;
  sigaction(SIGSEGV, &ours, NULL);
}

void branchmark_report_to(int fd) {
  wrap_segv();
  channel = fd;
  reporter = getpid();
  __sanitizer_set_report_fd((void *)(intptr_t)fd);
  __sanitizer_set_death_callback(dying);
  __sanitizer_install_malloc_and_free_hooks(allocated, freed);
  on_exit(exiting, NULL);
}
