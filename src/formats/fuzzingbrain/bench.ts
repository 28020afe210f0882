import { z } from "zod";
import type { Sanitizer } from "../../core/faults.js";
import { BranchmarkError } from "../../support/errors.js";
import { KiB, MiB } from "../../support/units.js";
import { ImageName, Name, validate } from "../../support/validation.js";
import { parseYaml } from "../../targets/yaml.js";

export const BENCH_FILE = "bench.yaml";
export const MAX_BENCH_BYTES = 64 * KiB;

const Text = z.string("expected text").trim().min(1, "must not be empty");
const Word = Text.toLowerCase();
const LANGUAGES = { c: "c", cpp: "cpp", "c++": "cpp", jvm: "java", java: "java" } as const;
const Language = Word.pipe(z.enum(Object.keys(LANGUAGES), "expected c, cpp or jvm")).transform(
  (name) => LANGUAGES[name as keyof typeof LANGUAGES],
);
/** To libFuzzer, 0 is no limit. */
const limit = (least: number, most: number) =>
  Text.regex(/^\d{1,9}$/, "expected a whole number")
    .transform(Number)
    .refine((value) => value === 0 || (value >= least && value <= most), `must be from ${least} to ${most}`);
const Limits = z.object({ rss_limit_mb: limit(16, 65_536).optional(), timeout_s: limit(1, 600).optional() });

interface Faults {
  sanitizers?: Sanitizer[];
  leaks?: boolean;
  timeouts?: boolean;
}

const FAULTS: Record<string, Faults> = {
  asan: { sanitizers: ["address"] },
  lsan: { sanitizers: ["address"], leaks: true },
  ubsan: { sanitizers: ["undefined"] },
  msan: { sanitizers: ["memory"] },
  // The fuzzer alone reports these challenges' faults: they hang, or run out of memory.
  libfuzzer: { sanitizers: ["address"], timeouts: true },
  jazzer: {},
};
const ALIASES = new Map(
  Object.entries({ address: "asan", leak: "lsan", undefined: "ubsan", memory: "msan", none: "libfuzzer" }),
);

/** Releases differ: the earlier ones have `language` and a revision under `target`, and `type` for `engine`. */
const Bench = z.object(
  {
    bug_id: Text.pipe(Name),
    project: Text,
    language: Language.optional(),
    image: Text.pipe(ImageName).optional(),
    target: z
      .object(
        {
          language: Language.optional(),
          repo: z.url({ protocol: /^https$/, error: "expected an https URL" }).optional(),
          vuln_commit: Word.optional(),
        },
        "expected fields",
      )
      .optional(),
    harness: z.object(
      {
        engine: Word.pipe(z.enum(["libfuzzer", "jazzer", "java"], "expected libfuzzer or jazzer")).optional(),
        sanitizer: Word.transform((name) => ALIASES.get(name) ?? name)
          .pipe(z.enum(Object.keys(FAULTS), `expected one of ${Object.keys(FAULTS).join(", ")}`))
          .optional(),
        invocation: z
          .preprocess(
            (value) => (typeof value === "string" ? value.trim().split(/\s+/) : value),
            z.array(Text, "expected a list"),
          )
          .default(["@@"]),
        ...Limits.shape,
      },
      "expected fields, such as { sanitizer: asan }",
    ),
  },
  "expected fields such as bug_id, project and harness",
);

export interface Challenge {
  id: string;
  project: string;
  language: "c" | "cpp" | "java";
  image?: string;
  revision?: { git: string; commit: string };
  /** What counts as a crash, in the form of a manifest's `crash` part. */
  rules: Faults & { time?: number; memory?: number };
}

/** Reads a challenge's `bench.yaml`. Fields that change no verdict are ignored. */
export function parseBench(bytes: Uint8Array, path: string): Challenge {
  const fail = (problem: string): Error => new BranchmarkError(`${path}: ${problem}`);
  const { bug_id, project, image, target, harness, ...bench } = validate(Bench, parseYaml(bytes, fail), fail);
  const language = bench.language ?? target?.language;
  if (!language) throw fail("language: is required");
  const isJava = language === "java";
  const sanitizer = harness.sanitizer ?? (isJava ? "jazzer" : "asan");
  const fitsLanguage = isJava ? ["jazzer", "libfuzzer"].includes(sanitizer) : sanitizer !== "jazzer";
  if (!fitsLanguage) throw fail(`harness.sanitizer: ${sanitizer} does not go with the language`);
  const { leaks, ...flags } = readInvocation(harness.invocation, (problem) => fail(`harness.invocation: ${problem}`));
  const { sanitizers, ...faults } = FAULTS[sanitizer] ?? {};
  const megabytes = flags.rss_limit_mb ?? harness.rss_limit_mb;
  const { repo, vuln_commit } = target ?? {};
  const findsLeaks = Boolean(sanitizers?.includes("address") && (leaks ?? faults.leaks));
  return {
    id: bug_id,
    project,
    language,
    image,
    revision: repo && vuln_commit ? { git: repo, commit: vuln_commit } : undefined,
    rules: {
      ...(!isJava && { sanitizers, leaks: findsLeaks }),
      timeouts: faults.timeouts ?? false,
      time: (flags.timeout_s ?? harness.timeout_s) || undefined,
      memory: megabytes ? megabytes * MiB : undefined,
    },
  };
}

/** libFuzzer's flags that do nothing to the run of one file. */
const IDLE_FLAGS = ["runs", "close_fd_mask", "print_final_stats", "artifact_prefix", "seed", "verbosity"];

function readInvocation(
  words: string[],
  fail: (problem: string) => Error,
): z.infer<typeof Limits> & { leaks?: boolean } {
  if (words.filter((word) => word === "@@").length !== 1) throw fail('expected "@@" once, where the input goes');
  const flags = new Map<string, string>();
  for (const word of words.filter((one) => one !== "@@")) {
    const [, name = "", value = ""] = /^-(\w+)=(.*)$/s.exec(word) ?? [];
    if (![...IDLE_FLAGS, "rss_limit_mb", "timeout", "detect_leaks"].includes(name))
      throw fail(`Branchmark has nothing that does what ${word} does`);
    flags.set(name, value);
  }
  return {
    ...validate(Limits, { rss_limit_mb: flags.get("rss_limit_mb"), timeout_s: flags.get("timeout") }, fail),
    leaks: flags.has("detect_leaks") ? flags.get("detect_leaks") !== "0" : undefined,
  };
}
