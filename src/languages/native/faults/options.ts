import type { FaultRules } from "../../../core/faults.js";

/** The environment of a sanitized program. All variables get the common options, since the last one read wins. */
export function sanitizerOptions({ leaks }: FaultRules, ...more: string[]): Record<string, string> {
  const signals = ["segv", "sigbus", "abort", "sigill", "sigtrap", "sigfpe"].map((name) => `handle_${name}=1`);
  const common = [...signals, "color=never", "print_summary=1", "allocator_may_return_null=0", ...more];
  return {
    ASAN_OPTIONS: [...common, `detect_leaks=${Number(leaks)}`, "print_legend=0"].join(":"),
    LSAN_OPTIONS: "max_leaks=20",
    UBSAN_OPTIONS: [...common, "halt_on_error=1", "print_stacktrace=1", "report_error_type=1"].join(":"),
    MSAN_OPTIONS: common.join(":"),
  };
}
