// Goes in front of each file that has fault switches. The labels give C and C++ the same symbols.
#pragma clang diagnostic ignored "-Weverything"
#ifndef BRANCHMARK_SWITCHES
#define BRANCHMARK_SWITCHES
int branchmark_on(unsigned id) __asm__("branchmark_on");
int branchmark_pick(unsigned id, int original, int changed) __asm__("branchmark_pick");
#endif
#line 1
