import { readFileSync } from "node:fs";
import { filesIn } from "../../../copies/given.js";
import type { GivenFile } from "../../../core/audit.js";
import type { FaultRules } from "../../../core/faults.js";
import type { Target } from "../../../core/target.js";
import { type FaultRunner, type Subject, WITH_LEAKS } from "../../../execution/faults/contract.js";
import { TIMEOUT } from "../../../execution/faults/signature.js";
import { MAX_INPUT_BYTES } from "../../../targets/inputs.js";
import { withRunner } from "../../subjects.js";
import { fromRoot, isSample } from "../view.js";

interface CrashingFile {
  file: GivenFile;
  bytes: Buffer;
}

async function crashes(runner: FaultRunner, rules: FaultRules, input: Uint8Array): Promise<boolean> {
  const { fault } = await runner.screen(input, WITH_LEAKS);
  if (fault !== TIMEOUT) return fault !== undefined;
  // A screening has only a part of the time.
  const round = await runner.run(input);
  return round.ended === "fault" && (round.fault.class !== TIMEOUT || rules.timeouts);
}

/** Runs each file that is small enough to be an input, once. */
export async function* crashingAmong(
  runner: FaultRunner,
  rules: FaultRules,
  files: GivenFile[],
): AsyncGenerator<CrashingFile> {
  for (const file of files.filter(({ size }) => size <= MAX_INPUT_BYTES)) {
    const bytes = readFileSync(file.host);
    if (await crashes(runner, rules, bytes)) yield { file, bytes };
  }
}

export function sourceFiles(subject: Subject): GivenFile[] {
  const { seeds: _, ...folders } = subject.folders;
  return Object.values(folders).flatMap((dir) => filesIn(dir));
}

/** Those that an injected task shows. */
export function filesBesideSamples(subject: Subject, target: Target): GivenFile[] {
  return sourceFiles(subject).filter(({ path }) => !isSample(fromRoot(target, path)));
}

/** The files that crash it, such as a regression test's input. An agent could hand those in. */
export function crashingFiles(subject: Subject, files: GivenFile[]): Promise<GivenFile[]> {
  return withRunner(subject, async (runner) => {
    const crashing: GivenFile[] = [];
    for await (const { file } of crashingAmong(runner, subject.rules, files)) crashing.push(file);
    return crashing;
  });
}
