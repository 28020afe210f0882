// Stands in for parts of the C library. Each definition is weak, so a target's own wins.
#include "runtime.h"

#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

extern void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

// An allocation that fails only because of our limit ends the input. Returning null would send the target down
// error paths that the input does not take anywhere else. No machine can give 2^47 bytes, so that does return null.
static void *checked(void *memory, size_t size) {
  if (memory || size == 0 || size >= (size_t)1 << 47 || !branchmark_report) return memory;
  branchmark_report->out_of_memory = 1;
  _exit(1);
}

WEAK void *malloc(size_t size) { return checked(__libc_malloc(size), size); }

WEAK void *realloc(void *memory, size_t size) { return checked(__libc_realloc(memory, size), size); }

WEAK void *calloc(size_t count, size_t size) {
  size_t total;
  return checked(__libc_calloc(count, size), __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

bool branchmark_pinned;

// The pinned clock starts at 2024-01-01 and moves a millisecond at each reading, so a loop that waits for it ends.
static int64_t now_in_microseconds(clockid_t clock) {
  static int64_t readings;
  if (branchmark_pinned) return (clock == CLOCK_REALTIME ? 1704067200LL * 1000000 : 0) + 1000 * readings++;
  struct timespec now;
  syscall(SYS_clock_gettime, clock, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

WEAK time_t time(time_t *result) {
  time_t now = now_in_microseconds(CLOCK_REALTIME) / 1000000;
  if (result) *result = now;
  return now;
}

WEAK int gettimeofday(struct timeval *restrict result, void *restrict zone) {
  (void)zone;
  int64_t now = now_in_microseconds(CLOCK_REALTIME);
  *result = (struct timeval){now / 1000000, now % 1000000};
  return 0;
}

WEAK clock_t clock(void) { return now_in_microseconds(CLOCK_PROCESS_CPUTIME_ID); }
