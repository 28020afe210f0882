// Shared by the helpers of a sanitizer build.
#pragma once
#include "serving.h"

#include <stdatomic.h>

#define MAX_SWITCHES 65536
#define MAX_REPORT_BYTES (1 << 20)
#define MAX_SAMPLES 256
#define MAX_SAMPLE_FRAMES 255

// Which fault switch is on, and a flag for each that a run has triggered. Null unless the run is a screening.
extern uint32_t branchmark_switch_on;
extern uint8_t *branchmark_triggered;

// A call stack, taken as the heap grew, as the run was stopped at a limit, or from deep in a stack that overflowed.
// The order is that of SAMPLE_KINDS in faults/protocol.ts.
enum sample_kind { HEAP, STOP, DEEP };

struct sample {
  uint32_t kind, frame_count;
  // For the heap, the bytes by which it grew. Otherwise 1.
  uint64_t weight;
  void *frames[MAX_SAMPLE_FRAMES];
};

// What a child records of its fault. It lies in shared memory, so the target can neither close it nor print into it.
struct fault_record {
  uint32_t report_size, signalled_itself;
  atomic_uint samples_begun, samples_done;
  // Set by the server: a thread that has given a sample is to go no further.
  atomic_bool halt;
  char report[MAX_REPORT_BYTES];
  struct sample samples[MAX_SAMPLES];
};

// Null except in a child of the fault server.
extern struct fault_record *branchmark_record;

// In a child: records the sanitizer's reports, and ours for what libFuzzer would report.
void branchmark_report_to(struct fault_record *record);

// In a child.
void branchmark_allow_sampling(void);
void branchmark_sample_heap(size_t allocated);
void branchmark_sample_overflow(uintptr_t stack_pointer);

// In the server: asks a child that is at a limit where it is, and then writes all its samples as text, one a line.
void branchmark_sample_child(int pid, struct fault_record *record, bool is_spinning);
size_t branchmark_print_samples(const struct fault_record *record, char *to, size_t room);
