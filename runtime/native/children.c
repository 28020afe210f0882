// Keeps a child's effects from outlasting it: bounds its time, and finds and removes what it leaves behind.
#include "runtime.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// A child that sleeps uses no CPU time. It is stopped after this many times its CPU limit.
#define SLEEP_FACTOR 5
#define CHECK_MICROSECONDS 10000
// A child is filling its memory if it took this fraction of the limit within half of its CPU time.
#define FILLING_STEPS 20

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

static int each_entry_of(int parent, const char *path, void (*visit)(int dir, const char *name)) {
  int dir = openat(parent, path, O_RDONLY | O_DIRECTORY);
  if (dir < 0) return 0;
  int count = each_entry(dir, visit);
  close(dir);
  return count;
}

struct process {
  char state;
  int parent;
  long reaped_ticks, resident_pages;
};

// Reads a process or a thread. Its state is 0 if it is gone.
static struct process read_process(int dir, const char *name) {
  char path[300], text[512] = {0};
  snprintf(path, sizeof path, "%s/stat", name);
  struct process process = {0};
  int fd = atoi(name) > 0 ? openat(dir, path, O_RDONLY) : -1;
  if (fd < 0) return process;
  const char *after_name = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
  close(fd);
  long user = 0, system = 0;
  if (after_name)
    sscanf(after_name, ") %c %d %*d %*d %*d %*d %*u %*u %*u %*u %*u %*u %*u %ld %ld %*d %*d %*d %*d %*u %*u %ld",
           &process.state, &process.parent, &user, &system, &process.resident_pages);
  process.reaped_ticks = user + system;
  return process;
}

// All processes in the sandbox, besides its first and this one, belong to the input that is running.
static struct {
  bool awake;
  int64_t cpu_microseconds, most_resident_bytes;
} sample;

static void sample_thread(int tasks, const char *name) {
  char state = read_process(tasks, name).state;
  if (state == 'R' || state == 'D') sample.awake = true;
}

static void sample_process(int proc, const char *name) {
  int pid = atoi(name);
  clockid_t clock;
  struct timespec used;
  if (pid <= 1 || pid == getpid() || clock_getcpuclockid(pid, &clock) != 0) return;
  // The C library's function may be the one in pins.c.
  if (syscall(SYS_clock_gettime, clock, &used) != 0) return;
  sample.cpu_microseconds += used.tv_sec * 1000000 + used.tv_nsec / 1000;
  struct process process = read_process(proc, name);
  sample.cpu_microseconds += process.reaped_ticks * 1000000 / sysconf(_SC_CLK_TCK);
  int64_t resident = process.resident_pages * getpagesize();
  if (resident > sample.most_resident_bytes) sample.most_resident_bytes = resident;
  char tasks[32];
  snprintf(tasks, sizeof tasks, "%d/task", pid);
  each_entry_of(proc, tasks, sample_thread);
}

static bool too_much(struct allowance allowed, int64_t resident_bytes) {
  return allowed.resident_bytes > 0 && resident_bytes > allowed.resident_bytes;
}

// How much CPU time a child's memory was last measured at, and what it was then.
struct growth {
  int64_t cpu_microseconds, resident_bytes;
};

// Filling gigabytes takes seconds of CPU time, and more on a busy machine. Load would decide which limit a child
// meets first, so one that is still filling its memory gets more time. It meets that limit within ten times its own.
static bool is_out_of_cpu(struct allowance allowed, struct growth *last) {
  if (allowed.resident_bytes == 0) return sample.cpu_microseconds >= allowed.cpu_microseconds;
  int64_t due = last->cpu_microseconds + (allowed.cpu_microseconds + 1) / 2;
  if (sample.cpu_microseconds < due) return false;
  bool is_filling = sample.most_resident_bytes - last->resident_bytes >= allowed.resident_bytes / FILLING_STEPS;
  *last = (struct growth){due, sample.most_resident_bytes};
  return due >= allowed.cpu_microseconds && !is_filling;
}

enum outcome branchmark_wait(int pid, struct allowance allowed, int *status) {
  sigset_t ended;
  sigemptyset(&ended);
  sigaddset(&ended, SIGCHLD);
  struct rusage used;
  struct growth growth = {0};
  bool is_spinning = false;
  // Sleep is counted by sampling the child's state, not read off the wall clock: waiting for a busy CPU is not
  // sleep, so load on the machine cannot make a timeout.
  for (int64_t asleep = 0; !is_spinning && asleep < SLEEP_FACTOR * allowed.cpu_microseconds;) {
    bool signalled = sigtimedwait(&ended, NULL, &(struct timespec){0, CHECK_MICROSECONDS * 1000}) > 0;
    // The peak decides, so the verdict does not depend on when a sample was taken.
    if (wait4(pid, status, WNOHANG, &used) == pid) return too_much(allowed, used.ru_maxrss * 1024) ? OUT_OF_MEMORY : OK;
    memset(&sample, 0, sizeof sample);
    each_entry_of(AT_FDCWD, "/proc", sample_process);
    if (!signalled && !sample.awake) asleep += CHECK_MICROSECONDS;
    if (too_much(allowed, sample.most_resident_bytes)) break;
    is_spinning = is_out_of_cpu(allowed, &growth);
  }
  if (allowed.before_kill) allowed.before_kill(pid, is_spinning);
  kill(pid, SIGKILL);
  wait4(pid, status, 0, &used);
  bool ran_out = too_much(allowed, sample.most_resident_bytes) || too_much(allowed, used.ru_maxrss * 1024);
  return ran_out ? OUT_OF_MEMORY : TIMEOUT;
}

static struct {
  int pid, number, count;
  bool sleepers_too;
} signalling;

static void signal_thread(int tasks, const char *name) {
  if (!signalling.sleepers_too && read_process(tasks, name).state != 'R') return;
  if (syscall(SYS_tgkill, signalling.pid, atoi(name), signalling.number) == 0) signalling.count++;
}

int branchmark_signal_threads(int pid, int number) {
  char tasks[32];
  snprintf(tasks, sizeof tasks, "/proc/%d/task", pid);
  signalling = (__typeof(signalling)){pid, number, 0, false};
  each_entry_of(AT_FDCWD, tasks, signal_thread);
  signalling.sleepers_too = true;
  if (signalling.count == 0) each_entry_of(AT_FDCWD, tasks, signal_thread);
  return signalling.count;
}

static void kill_if_ours(int proc, const char *name) {
  if (read_process(proc, name).parent != getpid()) return;
  kill(atoi(name), SIGKILL);
  waitpid(atoi(name), NULL, 0);
}

// The server is a subreaper, so every process that a child started becomes the server's own in the end.
void branchmark_kill_strays(void) {
  while (waitpid(-1, NULL, WNOHANG) >= 0) each_entry_of(AT_FDCWD, "/proc", kill_if_ours);
}

static int things;

static void count_entry(int dir, const char *name) {
  struct stat entry;
  // A descriptor of /dev/null holds no state.
  if (fstatat(dir, name, &entry, 0) != 0 || !S_ISCHR(entry.st_mode)) things++;
}

int branchmark_unforkable_things(void) {
  things = waitpid(-1, NULL, WNOHANG) >= 0;
  each_entry_of(AT_FDCWD, "/proc/self/fd", count_entry);
  each_entry_of(AT_FDCWD, "/proc/self/task", count_entry);
  each_entry_of(AT_FDCWD, "/tmp", count_entry);
  FILE *maps = fopen("/proc/self/maps", "r");
  for (char line[512]; maps && fgets(line, sizeof line, maps);) things += strstr(line, " rw-s ") != NULL;
  if (maps) fclose(maps);
  return things;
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
