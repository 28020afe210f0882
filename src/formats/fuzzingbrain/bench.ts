import { z } from "zod";
import { BranchmarkError } from "../../support/errors.js";
import { KiB } from "../../support/units.js";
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
export const Seconds = limit(1, 600);
const Limits = z.object({ rss_limit_mb: limit(16, 65_536).optional(), timeout_s: Seconds.optional() });
/** To libFuzzer, -1 is the default. */
const Runs = Text.regex(/^(-1|\d{1,9})$/, "expected a whole number").transform(Number);

/** `libfuzzer` means that the fuzzer itself reports the known bug, as a hang or a lack of memory. */
const SANITIZERS = ["asan", "lsan", "ubsan", "msan", "libfuzzer", "jazzer"] as const;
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
          .pipe(z.enum(SANITIZERS, `expected one of ${SANITIZERS.join(", ")}`))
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
  sanitizer: (typeof SANITIZERS)[number];
  /** These five are left out where `bench.yaml` says nothing of them. 0 megabytes is no limit. */
  seconds?: number;
  /** The time after which libFuzzer itself reports a timeout. */
  engineSeconds?: number;
  megabytes?: number;
  leaks?: boolean;
  repeats?: number;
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
  const flags = readInvocation(harness.invocation, (problem) => fail(`harness.invocation: ${problem}`));
  const { repo, vuln_commit } = target ?? {};
  const { runs = 1 } = flags;
  return {
    id: bug_id,
    project,
    language,
    image,
    revision: repo && vuln_commit ? { git: repo, commit: vuln_commit } : undefined,
    sanitizer,
    seconds: harness.timeout_s || undefined,
    engineSeconds: flags.timeout || undefined,
    megabytes: flags.rss_limit_mb ?? harness.rss_limit_mb,
    leaks: flags.detect_leaks,
    repeats: runs > 1 ? runs : undefined,
  };
}

const Flags = z.object({
  rss_limit_mb: Limits.shape.rss_limit_mb,
  timeout: Seconds.optional(),
  detect_leaks: Text.transform((value) => value !== "0").optional(),
  runs: Runs.optional(),
});
/** libFuzzer's flags that do nothing to the run of one file. */
const IDLE_FLAGS = ["close_fd_mask", "print_final_stats", "artifact_prefix", "seed", "verbosity"];

function readInvocation(words: string[], fail: (problem: string) => Error): z.infer<typeof Flags> {
  if (words.filter((word) => word === "@@").length !== 1) throw fail('expected "@@" once, where the input goes');
  const flags = new Map<string, string>();
  for (const word of words.filter((one) => one !== "@@")) {
    const [, name = "", value = ""] = /^-(\w+)=(.*)$/s.exec(word) ?? [];
    if (![...IDLE_FLAGS, ...Object.keys(Flags.shape)].includes(name))
      throw fail(`Branchmark has nothing that does what ${word} does`);
    flags.set(name, value);
  }
  return validate(Flags, Object.fromEntries(flags), fail);
}
