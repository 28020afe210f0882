// Shared by the helpers of a sanitizer build.
#pragma once
#include "serving.h"

#define MAX_SWITCHES 65536

// Which fault switch is on, and a flag for each that a run has felt. Null unless the run is a screening.
extern uint32_t branchmark_switch_on;
extern uint8_t *branchmark_felt;

// In a child: sends the sanitizer's reports to this descriptor, and ours for what libFuzzer would report.
void branchmark_report_to(int fd);
