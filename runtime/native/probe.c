// Finds the call stack at the moment a branch first goes a given way. The compiler wrapper calls
// branchmark_probe after it counts each direction.
#include "runtime.h"

#include <execinfo.h>
#include <unistd.h>

static const uint64_t *counters;
static const uint32_t *watched;
static uint32_t watched_count;

void branchmark_watch(const uint64_t *all, const uint32_t *indices, uint32_t count) {
  if (count == 0) return;
  counters = all;
  watched = indices;
  watched_count = count;
}

void branchmark_probe(void) {
  if (__builtin_expect(watched_count == 0, 1)) return;
  for (uint32_t i = 0; i < watched_count; i++) {
    if (counters[watched[i]] == 0) continue;
    watched_count = 0;
    branchmark_report->frame_count = (uint32_t)backtrace(branchmark_report->frames, MAX_FRAMES);
    _exit(0);
  }
}
