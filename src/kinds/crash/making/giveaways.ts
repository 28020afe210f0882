import { readFileSync } from "node:fs";
import { copiesAmong, filesIn } from "../../../copies/given.js";
import type { FixedFile, GivenFile } from "../../../core/audit.js";
import type { FaultRules } from "../../../core/faults.js";
import type { Target } from "../../../core/target.js";
import { type FaultRunner, type Subject, WITH_LEAKS } from "../../../execution/faults/contract.js";
import { TIMEOUT } from "../../../execution/faults/signature.js";
import { sha256 } from "../../../support/hash.js";
import { MAX_INPUT_BYTES } from "../../../targets/inputs.js";
import { folderOf } from "../../../targets/source-view.js";
import type { NamedInput } from "../../idle-inputs.js";
import { withRunner } from "../../subjects.js";
import { fromRoot, isSample } from "../view.js";

interface CrashingFile {
  file: GivenFile;
  bytes: Buffer;
}

async function crashes(runner: FaultRunner, rules: FaultRules, input: Uint8Array): Promise<boolean> {
  const { fault } = await runner.screen(input, WITH_LEAKS);
  if (fault !== TIMEOUT) return fault !== undefined;
  // A screening gets only a part of the time limit, so a slow input runs again with all of it.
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

function sourceFiles(subject: Subject): GivenFile[] {
  const { seeds: _, ...folders } = subject.folders;
  return Object.values(folders).flatMap((dir) => filesIn(dir));
}

/** The source files that an injected task shows. */
export function filesBesideSamples(subject: Subject, target: Target): GivenFile[] {
  return sourceFiles(subject).filter(({ path }) => !isSample(fromRoot(target, path)));
}

/** The files that crash the subject, such as a regression test's input. An agent could hand those in. */
function crashingFiles(subject: Subject, files: GivenFile[]): Promise<GivenFile[]> {
  return withRunner(subject, async (runner) => {
    const crashing: GivenFile[] = [];
    for await (const { file } of crashingAmong(runner, subject.rules, files)) crashing.push(file);
    return crashing;
  });
}

/** Gives the hashes of the files that would give a task away: those that crash it, and those that show the fixed code. */
export async function filesToHide(
  target: Target,
  buggy: Subject,
  { fixedFiles, offered, hidesSamples }: { fixedFiles: FixedFile[]; offered: NamedInput[]; hidesSamples: boolean },
): Promise<{ sha256: string[]; copies: string[]; samples: boolean }> {
  const files = hidesSamples ? filesBesideSamples(buggy, target) : sourceFiles(buggy);
  const crashing = await crashingFiles(buggy, files);
  // The build may have edited a buggy file itself, which must still be shown.
  // A file beside `target.yaml` can have the same path outside the source's folder, and is then a clean copy.
  const paths = new Set(files.map(({ path }) => path));
  const buggyPaths = fixedFiles.map(({ path }) =>
    [`${folderOf(target)}/${path}`, path].find((each) => paths.has(each)),
  );
  const otherFiles = files.filter(({ path }) => !buggyPaths.includes(path));
  const copies = await copiesAmong(fixedFiles, otherFiles);
  const hashOf = ({ host }: GivenFile): string => sha256(readFileSync(host));
  return {
    sha256: [...offered.map(({ bytes }) => sha256(bytes)), ...crashing.map(hashOf)],
    copies: copies.map(hashOf),
    samples: hidesSamples,
  };
}
