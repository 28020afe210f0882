import { AFL } from "../build/variants.js";
import { invocation } from "../invocation.js";
import type { NativeEngine } from "./fuzzer.js";

export const aflPlusPlus: NativeEngine = {
  name: "afl",
  variant: AFL,
  corpus: "default/queue",
  isFind: (name, bytes) => name.startsWith("id:") && !name.includes(",orig:") && bytes.length > 0,
  command: ({ target, seed, hasDictionary }) => ({
    argv: [
      ...["afl-fuzz", "-i", "/start", "-o", "/fuzz", "-s", String(seed)],
      ...["-t", `${Math.ceil(target.limits.cpuSeconds * 1000)}+`],
      ...(target.maxLength ? ["-G", String(target.maxLength)] : []),
      ...(hasDictionary ? ["-x", "/dictionary"] : []),
      "--",
      ...invocation(target, "@@"),
    ],
    env: {
      AFL_NO_UI: "1",
      AFL_NO_COLOR: "1",
      AFL_NO_AFFINITY: "1",
      AFL_SKIP_CPUFREQ: "1",
      AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES: "1",
      AFL_TMPDIR: "/tmp",
      // Trimming rewrites queue files, which would hide when a branch was first taken.
      AFL_DISABLE_TRIM: "1",
    },
  }),
};
