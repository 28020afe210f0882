// Fixes what a target can learn about the moment it runs in. Each definition is weak, so a target's own wins.
#include "runtime.h"

#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

bool branchmark_has_threads;

// The pinned clock starts at 2024-01-01 and moves a millisecond at each reading, so a loop that waits for it ends.
// Threads get the real one, because the kernel measures their timed waits against it.
static int read_clock(clockid_t clock, struct timespec *now) {
  static long readings;
  if (!branchmark_pinned || branchmark_has_threads) return (int)syscall(SYS_clock_gettime, clock, now);
  bool is_date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  readings++;
  *now = (struct timespec){(is_date ? 1704067200 : 0) + readings / 1000, readings % 1000 * 1000000};
  return 0;
}

static int64_t microseconds(clockid_t clock) {
  struct timespec now;
  read_clock(clock, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

WEAK int clock_gettime(clockid_t clock, struct timespec *now) { return read_clock(clock, now); }

WEAK clock_t clock(void) { return microseconds(CLOCK_PROCESS_CPUTIME_ID); }

WEAK time_t time(time_t *result) {
  time_t now = microseconds(CLOCK_REALTIME) / 1000000;
  if (result) *result = now;
  return now;
}

WEAK int gettimeofday(struct timeval *restrict result, void *restrict zone) {
  (void)zone;
  int64_t now = microseconds(CLOCK_REALTIME);
  *result = (struct timeval){now / 1000000, now % 1000000};
  return 0;
}

WEAK ssize_t getrandom(void *buffer, size_t size, unsigned flags) {
  static uint64_t state;
  if (!branchmark_pinned) return syscall(SYS_getrandom, buffer, size, flags);
  for (size_t i = 0; i < size; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    ((uint8_t *)buffer)[i] = (uint8_t)(state >> 56);
  }
  return (ssize_t)size;
}

WEAK int getentropy(void *buffer, size_t size) { return getrandom(buffer, size, 0) < 0 ? -1 : 0; }

// A child's real id says how many inputs came before it. It sees one above any that Linux gives out.
#define FIRST_UNUSED_PID (1 << 22)

WEAK pid_t getpid(void) {
  static pid_t shown;
  pid_t real = (pid_t)syscall(SYS_getpid);
  if (!branchmark_report || real != getpgrp()) return real;
  if (!shown) shown = FIRST_UNUSED_PID + (branchmark_pinned ? 0 : (pid_t)(microseconds(CLOCK_REALTIME) % 1000000));
  return shown;
}

WEAK int kill(pid_t pid, int signal) {
  return (int)syscall(SYS_kill, branchmark_report && pid >= FIRST_UNUSED_PID ? getpgrp() : pid, signal);
}
