// One build holds all the faults that might be injected, each behind a switch, so that trying one needs no build.
#include "faults.h"

// No switch has this number. It asks for every switch that a run reaches, and not only those that would change it.
#define SURVEY (MAX_SWITCHES - 1)

uint32_t branchmark_switch_on;
uint8_t *branchmark_triggered;

int branchmark_on(unsigned id) {
  if (branchmark_triggered) branchmark_triggered[id % MAX_SWITCHES] = 1;
  return id == branchmark_switch_on;
}

int branchmark_pick(unsigned id, int original, int changed) {
  if (branchmark_switch_on == SURVEY) branchmark_on(id);
  return original != changed && branchmark_on(id) ? changed : original;
}

// The check for leaks takes longer than a run, and a screening with no switch on has no use for it.
int __lsan_is_turned_off(void) {
  return branchmark_triggered && (branchmark_switch_on == 0 || branchmark_switch_on == SURVEY);
}
