// Bounds a child's time, and removes whatever it leaves behind.
#include "runtime.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// A child that sleeps uses no CPU time. It is stopped after this many times its CPU limit.
#define SLEEP_FACTOR 5
#define CHECK_MICROSECONDS 10000

static int64_t microseconds(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void read_process(int pid, const char *file, char *text, size_t size) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
  int fd = open(path, O_RDONLY);
  ssize_t got = fd < 0 ? 0 : read(fd, text, size - 1);
  text[got > 0 ? got : 0] = 0;
  if (fd >= 0) close(fd);
}

// Returns the process's state letter, and its parent.
static char state_of(int pid, int *parent) {
  char text[512], state = 0;
  read_process(pid, "stat", text, sizeof text);
  const char *after_name = strrchr(text, ')');
  *parent = 0;
  if (after_name) sscanf(after_name, ") %c %d", &state, parent);
  return state;
}

bool branchmark_wait(int pid, int64_t cpu_microseconds, int *status) {
  sigset_t ended;
  sigemptyset(&ended);
  sigaddset(&ended, SIGCHLD);
  // Sleep is counted by sampling the child's state, not read off the wall clock: waiting for a busy CPU is not
  // sleep, so load on the machine cannot make a timeout.
  for (int64_t asleep = 0;;) {
    bool signalled = sigtimedwait(&ended, NULL, &(struct timespec){0, CHECK_MICROSECONDS * 1000}) > 0;
    if (waitpid(pid, status, WNOHANG) == pid) return true;
    int parent;
    if (!signalled && state_of(pid, &parent) != 'R') asleep += CHECK_MICROSECONDS;
    clockid_t cpu;
    bool out_of_cpu = clock_getcpuclockid(pid, &cpu) == 0 && microseconds(cpu) >= cpu_microseconds;
    if (out_of_cpu || asleep >= SLEEP_FACTOR * cpu_microseconds) break;
  }
  kill(pid, SIGKILL);
  waitpid(pid, status, 0);
  return false;
}

// Calls visit for each entry of a folder, without the heap. Returns how many there were.
static int each_entry(int dir, void (*visit)(int dir, const char *name)) {
  _Alignas(struct dirent64) char buffer[2048];
  int count = 0;
  lseek(dir, 0, SEEK_SET);
  for (ssize_t size; (size = getdents64(dir, buffer, sizeof buffer)) > 0;) {
    for (char *next = buffer; next < buffer + size;) {
      struct dirent64 *entry = (struct dirent64 *)(void *)next;
      next += entry->d_reclen;
      if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
      count++;
      visit(dir, entry->d_name);
    }
  }
  return count;
}

static void kill_if_ours(int proc, const char *name) {
  (void)proc;
  int pid = atoi(name), parent;
  if (pid > 0 && state_of(pid, &parent) && parent == getpid()) {
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
  }
}

// The server is a subreaper, so every process that a child started becomes the server's own in the end.
void branchmark_kill_strays(void) {
  while (waitpid(-1, NULL, WNOHANG) >= 0) {
    int proc = open("/proc", O_RDONLY | O_DIRECTORY);
    each_entry(proc, kill_if_ours);
    close(proc);
  }
}

static int scratch_root;

// A folder's entries are moved up to the root, for the next pass, so no depth of nesting needs a deeper stack.
static void hoist(int dir, const char *name) {
  static unsigned long moved;
  char fresh[32];
  snprintf(fresh, sizeof fresh, ".%lu", moved++);
  if (unlinkat(dir, name, 0) == 0) return;
  fchmodat(dir, name, 0700, 0);
  renameat(dir, name, scratch_root, fresh);
}

static void discard(int dir, const char *name) {
  if (unlinkat(dir, name, 0) == 0 || unlinkat(dir, name, AT_REMOVEDIR) == 0) return;
  fchmodat(dir, name, 0700, 0);
  int inner = openat(dir, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (inner < 0) _exit(70);
  each_entry(inner, hoist);
  close(inner);
}

void branchmark_clear_scratch(int scratch_fd) {
  scratch_root = scratch_fd;
  fchmod(scratch_fd, 01777);
  while (each_entry(scratch_fd, discard) > 0) continue;
}
