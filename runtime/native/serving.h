// What the coverage server and the fault server share. fork-server.ts is the other end.
#pragma once
#include "runtime.h"

// Defined by harness_main.c.
extern const bool branchmark_is_harness __attribute__((weak));

extern struct branchmark_settings {
  long long cpu_microseconds, memory_bytes, max_input_bytes;
  int pinned, input_on_stdin;
} branchmark_settings;

// The detail is an exit status or a signal.
struct ending {
  uint32_t outcome, detail;
};

bool branchmark_is_server(void);
_Noreturn void branchmark_fail(const char *step);
void *branchmark_reserve(size_t size, int sharing);

// Zeroes the stack just below the caller's frame.
void branchmark_wipe_stack(void);

// Says that the server is ready. Either of the other two ends the process once Branchmark has gone.
void branchmark_greet(void);
void branchmark_receive(void *buffer, size_t size);
void branchmark_send(const void *data, size_t size);

// Starts a child for one input, with empty scratch space, and returns twice as fork does.
int branchmark_fork(struct input input, struct child_report *report, int (*fork)(void));
struct ending branchmark_finish(int child, const struct child_report *report, struct allowance allowed);
