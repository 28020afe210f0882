/* Counters get whole pages, so that they can be shared with a parent, and a guard page on each side, so that a
   buffer overflow in the target's globals crashes instead of forging coverage. */
SECTIONS {
  .branchmark_counters ALIGN(CONSTANT(MAXPAGESIZE)) : {
    . += CONSTANT(MAXPAGESIZE);
    branchmark_counters_start = .;
    __start___llvm_prf_cnts = .;
    __start___sancov_cntrs = .;
    *(__llvm_prf_cnts __sancov_cntrs)
    __stop___llvm_prf_cnts = .;
    __stop___sancov_cntrs = .;
    . = ALIGN(CONSTANT(MAXPAGESIZE));
    branchmark_counters_end = .;
    . += CONSTANT(MAXPAGESIZE);
  }
} INSERT AFTER .data;
