// Shared by the helpers that are linked into a target.
#pragma once
#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEAK __attribute__((weak))
#define INPUT_PATH "/tmp/input"
#define MAX_FRAMES 16384
#define MAX_WATCHED 65536

// The order is that of OUTCOMES in protocol.ts.
enum outcome { OK, EXIT, CRASH, TIMEOUT, OUT_OF_MEMORY };

// What a child tells the server. It lies in shared memory, so it survives any death.
struct child_report {
  uint32_t harness_returned;
  uint32_t out_of_memory;
  uint32_t sanitizer_ended_it;
  uint32_t frame_count;
  void *frames[MAX_FRAMES];
};

struct input {
  const uint8_t *data;
  size_t size;
};

// Null except in a child of the server.
extern struct child_report *branchmark_report;

// Whether the clock, process id and random bytes that the target sees are fixed.
extern bool branchmark_pinned;
extern bool branchmark_has_threads;

// Returns false at once unless this process was started as a server. Otherwise it returns true in each child.
bool branchmark_serve(struct input *input);

// Makes this process report its call stack, and end, as soon as one of these counters is above zero.
void branchmark_watch(const uint64_t *counters, const uint32_t *indices, uint32_t count);
void branchmark_probe(void);

// Replaces the pages from start to end with shared ones of the same content, fenced by the pages on either side.
bool branchmark_share(char *start, char *end);

bool branchmark_write_all(int fd, const void *data, size_t size);
bool branchmark_write_file(const char *path, struct input input);

// Resident memory is not limited where its figure is 0.
struct allowance {
  int64_t cpu_microseconds, resident_bytes;
  // If given, it is called before a child is killed at a limit. A spinning child is one that used up its CPU time.
  void (*before_kill)(int pid, bool is_spinning);
};

// Waits for a child, and kills it once it has used what it may. Returns OK, TIMEOUT or OUT_OF_MEMORY.
enum outcome branchmark_wait(int pid, struct allowance allowed, int *status);
// Signals a process's running threads, or all of them if none is running. Returns how many that was.
int branchmark_signal_threads(int pid, int number);
void branchmark_kill_strays(void);
void branchmark_clear_scratch(int scratch_fd);

// Counts what a fork would share or lose instead of copying: open files, shared memory, files in /tmp, threads
// and child processes.
int branchmark_unforkable_things(void);
