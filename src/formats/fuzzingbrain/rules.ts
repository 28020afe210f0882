// Decides what counts as a crash of a challenge, from all the files that have a say in it.
import type { PublishedSignatures, Sanitizer } from "../../core/faults.js";
import { BranchmarkError } from "../../support/errors.js";
import { GiB, MiB } from "../../support/units.js";
import type { CrashManifest } from "../../targets/manifest.js";
import type { Challenge } from "./bench.js";
import { jvmSettingsOf } from "./java.js";
import { checksOf, type Script } from "./script.js";
import type { Grading } from "./source.js";

/** The defaults of the published grader and of libFuzzer. */
const USUAL = { seconds: 30, megabytes: 2048 };
/** Where a challenge has no limit on memory, the machine still needs one. */
const UNLIMITED_BYTES = 8 * GiB;

const NAMED: Partial<Record<Challenge["sanitizer"], Sanitizer>> = {
  asan: "address",
  lsan: "address",
  ubsan: "undefined",
  msan: "memory",
};

type Rules = Omit<CrashManifest, "references" | "fixes">;

export interface Evidence {
  script?: Script;
  grading?: Grading;
  signatures: PublishedSignatures;
  /** Whether the harness has a `main` of its own, and so no libFuzzer. */
  isCommand?: boolean;
}

/**
 * Only a challenge's image says whether a timeout counts. Without it, one is taken to count where libFuzzer itself
 * reports the fault, unless the challenge limits its memory alone.
 */
function mayCountTimeouts({ sanitizer, megabytes, seconds }: Challenge): boolean {
  return sanitizer === "libfuzzer" && (seconds !== undefined || megabytes === undefined);
}

function timeRules(challenge: Challenge, grading: Grading | undefined): Rules {
  const { engineSeconds } = challenge;
  const time = grading?.timeout_s || challenge.seconds || USUAL.seconds;
  // libFuzzer's own report of a timeout is a crash in any challenge, if it comes before the grader stops the run.
  if (engineSeconds && (!grading || engineSeconds < time)) return { time: engineSeconds, timeouts: true };
  return { time, timeouts: grading?.dos_timeout ?? mayCountTimeouts(challenge) };
}

export function rulesOf(challenge: Challenge, evidence: Evidence): Rules {
  const { grading, signatures, isCommand } = evidence;
  const isJava = challenge.language === "java";
  if (challenge.repeats && (isJava || isCommand))
    throw new BranchmarkError(`-runs=${challenge.repeats} needs libFuzzer, and its harness has none.`);
  return {
    signatures,
    ...timeRules(challenge, grading),
    ...(isJava ? jvmRules(challenge, evidence) : nativeRules(challenge, evidence)),
  };
}

function jvmRules({ megabytes }: Challenge, { script }: Evidence): Rules {
  const memory = (megabytes || USUAL.megabytes) * MiB;
  return { memory, assertions: false, ...(script && jvmSettingsOf(script)) };
}

function nativeRules(challenge: Challenge, { script, grading, isCommand }: Evidence): Rules {
  const built = script && checksOf(script);
  // `bench.yaml` names the one that reports the known bug, and the build may have another beside it.
  const named = NAMED[challenge.sanitizer];
  const all: Sanitizer[] = named ? [named, ...(built?.sanitizers ?? [])] : (built?.sanitizers ?? ["address"]);
  const sanitizers = [...new Set(all)].sort();
  const hasAddress = sanitizers.includes("address");
  if (hasAddress && sanitizers.includes("memory"))
    throw new BranchmarkError("It asks for AddressSanitizer and MemorySanitizer, which need separate builds.");

  const disabled = new Set(built?.disabledChecks);
  // The published builds are from a clang that made this check in C++ alone.
  if (challenge.language === "c") disabled.add("function");
  const { megabytes = isCommand ? 0 : USUAL.megabytes, repeats } = challenge;
  return {
    sanitizers,
    disabledChecks: sanitizers.includes("undefined") ? [...disabled].sort() : [],
    leaks: hasAddress && (grading?.detect_leaks ?? challenge.leaks ?? challenge.sanitizer === "lsan"),
    // libFuzzer refuses a request of exactly its limit, and Branchmark only one that is over it.
    ...(megabytes > 0 ? { memory: megabytes * MiB - 1 } : { memory: UNLIMITED_BYTES, outOfMemory: false }),
    ...(repeats && { repeats }),
  };
}
