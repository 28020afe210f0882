// A run that uses up its time or memory leaves no report. These samples of its stack show whose code did that.
#include "faults.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

// UndefinedBehaviorSanitizer alone has no allocator.
extern size_t __sanitizer_get_current_allocated_bytes(void) WEAK;

#define SAMPLE_SIGNAL (SIGRTMAX - 1)
// Enough to get past a library's frames to its caller.
#define NEAREST_FRAMES 48
// The heap is sampled each time that it grows by this fraction of the limit.
#define HEAP_STEPS 64
#define SPINNING_ROUNDS 48
// How long the server waits for a sample. A thread that blocks the signal never gives one.
#define PATIENCE_MILLISECONDS 3000

struct walk {
  struct sample *sample;
  uint32_t most_frames;
  // Frames below this address of the stack are skipped.
  uintptr_t from;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *argument) {
  struct walk *walk = argument;
  struct sample *sample = walk->sample;
  if (_Unwind_GetCFA(frame) < walk->from) return _URC_NO_REASON;
  int was_interrupted;
  uintptr_t address = _Unwind_GetIPInfo(frame, &was_interrupted);
  // A return address lies just after its call, perhaps in the next function.
  sample->frames[sample->frame_count++] = (void *)(was_interrupted ? address : address - 1);
  return sample->frame_count < walk->most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void take_sample(enum sample_kind kind, uint64_t weight, uint32_t most_frames, uintptr_t from) {
  uint32_t index = branchmark_record->samples_begun++;
  if (index >= MAX_SAMPLES) return;
  struct sample *sample = &branchmark_record->samples[index];
  sample->kind = kind;
  sample->weight = weight;
  sample->frame_count = 0;
  _Unwind_Backtrace(add_frame, &(struct walk){sample, most_frames, from});
  branchmark_record->samples_done++;
}

void branchmark_sample_heap(size_t allocated) {
  static atomic_size_t since_last_look, sampled_at;
  size_t limit = (size_t)branchmark_settings.memory_bytes, step = limit / HEAP_STEPS;
  // Asking for the heap's size takes a lock, so it is not done at each allocation.
  if ((since_last_look += allocated) < step / 4) return;
  since_last_look = 0;
  size_t size = __sanitizer_get_current_allocated_bytes(), before = sampled_at;
  if (size < before + step || before > 2 * limit) return;
  sampled_at = size;
  take_sample(HEAP, size - before, NEAREST_FRAMES, 0);
}

// The innermost frames may belong to a small recursion that the runaway one happened to be calling.
void branchmark_sample_overflow(uintptr_t stack_pointer) {
  struct rlimit stack;
  if (syscall(SYS_getrlimit, RLIMIT_STACK, &stack) == 0)
    take_sample(DEEP, 1, MAX_SAMPLE_FRAMES, stack_pointer + stack.rlim_cur / 4);
}

static void on_request(int number) {
  (void)number;
  take_sample(STOP, 1, NEAREST_FRAMES, 0);
  while (branchmark_record->halt) pause();
}

void branchmark_allow_sampling(void) {
  sigaction(SAMPLE_SIGNAL, &(struct sigaction){.sa_handler = on_request, .sa_flags = SA_ONSTACK | SA_RESTART}, NULL);
}

static bool has_ended(int pid) {
  siginfo_t ended = {0};
  return waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

void branchmark_sample_child(int pid, struct fault_record *record, bool is_spinning) {
  // The signal would end a sleep, and more memory must not be taken, so only a spinning run goes on between samples.
  for (int left = is_spinning ? SPINNING_ROUNDS : 1; left > 0; left--) {
    record->halt = left == 1;
    uint32_t wanted = record->samples_done;
    wanted += (uint32_t)branchmark_signal_threads(pid, SAMPLE_SIGNAL);
    int waited = 0;
    do usleep(1000);
    while (record->samples_done < wanted && !has_ended(pid) && ++waited < PATIENCE_MILLISECONDS);
    if (record->samples_done < wanted) return;
  }
}

// A line is the kind, the weight, and OFFSET:MODULE for each frame, with tabs between. The program itself has no name.
// The server has the child's address layout, but for libraries that the child loaded.
size_t branchmark_print_samples(const struct fault_record *record, char *to, size_t room) {
  const size_t longest_line = 256 * (MAX_SAMPLE_FRAMES + 1);
  size_t size = 0;
  for (uint32_t i = 0; i < record->samples_begun && i < MAX_SAMPLES && size + longest_line < room; i++) {
    const struct sample *sample = &record->samples[i];
    size += (size_t)sprintf(to + size, "%u\t%llu", sample->kind, (unsigned long long)sample->weight);
    for (uint32_t at = 0; at < sample->frame_count && at < MAX_SAMPLE_FRAMES; at++) {
      Dl_info symbol;
      struct link_map *module;
      if (!dladdr1(sample->frames[at], &symbol, (void **)&module, RTLD_DL_LINKMAP)) continue;
      size += (size_t)sprintf(to + size, "\t0x%lx:%.200s", (uintptr_t)sample->frames[at] - module->l_addr, module->l_name);
    }
    to[size++] = '\n';
  }
  return size;
}
