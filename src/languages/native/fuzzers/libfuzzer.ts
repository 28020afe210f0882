import { isNamedByContent } from "../../../execution/fuzzing.js";
import { LIBFUZZER } from "../build/variants.js";
import type { NativeTarget } from "../definition.js";
import { invocation } from "../invocation.js";
import type { NativeEngine } from "./fuzzer.js";

/** Where a plain command finds its input when the fuzzer shares `/tmp` with an agent or a user. */
export const INPUT_WITHOUT_TMP = "/proc/self/fd/901";

/** What comes before libFuzzer's flags. */
export function startOfCommand(target: NativeTarget, inputPath?: string): string[] {
  const adapter = ["--branchmark-fuzz", String(Math.round(target.limits.cpuSeconds * 1e6))];
  const length = target.maxLength ? [`-max_len=${target.maxLength}`] : [];
  return [...invocation(target, inputPath), ...(target.entry.type === "command" ? adapter : length)];
}

export const libFuzzer: NativeEngine = {
  name: "libfuzzer",
  variant: LIBFUZZER,
  corpus: "corpus",
  faultPrefix: "fault-",
  isFind: isNamedByContent,
  command({ target, seed, hasDictionary }) {
    const { cpuSeconds } = target.limits;
    const isCommand = target.entry.type === "command";
    return {
      argv: [
        ...startOfCommand(target),
        `-seed=${seed}`,
        // A command's time is limited by our adapter, which lets fuzzing go on.
        `-timeout=${isCommand ? 0 : Math.ceil(cpuSeconds)}`,
        // The sandbox limits memory. libFuzzer's own limit needs a second thread, which makes malloc take a lock,
        // and a fault while that lock is held would hang the fuzzer.
        "-rss_limit_mb=0",
        // Reducing replaces corpus files, which would hide when a branch was first taken.
        "-reduce_inputs=0",
        "-reload=0",
        "-close_fd_mask=3",
        "-artifact_prefix=/fuzz/fault-",
        ...(hasDictionary ? ["-dict=/dictionary"] : []),
        "/fuzz/corpus",
        "/start",
      ],
      env: { UBSAN_OPTIONS: "symbolize=0", BRANCHMARK_OWNS_TMP: "1" },
    };
  },
};
