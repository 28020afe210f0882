import { posix } from "node:path";
import { type Edits, SURVEY, type Subject } from "../../../execution/faults/contract.js";
import { syntaxOf } from "../../../languages/registry.js";
import type { FaultType } from "../../../rewriting/faults/contract.js";
import type { FaultDialect } from "../../../rewriting/faults/dialect.js";
import { type Site, sitesIn, withSwitches } from "../../../rewriting/faults/sites.js";
import { tooDeepText } from "../../../rewriting/tree/damage.js";
import { groupBy } from "../../../support/collections.js";
import { BuildFailure } from "../../../support/errors.js";
import { shuffled } from "../../../support/random.js";
import { subjectOf } from "../../subjects.js";
import type { MakingState } from "./state.js";

/** The numbers from `SURVEY` up have other meanings to a runner. */
const MAX_SWITCHES = SURVEY - 1;
const MAX_BUILDS = 8;
/** After so many failed builds, an error takes out all the candidates of its file. */
const BUILDS_BLAMING_FUNCTIONS = 4;
const COMPILER_ERROR = /^(.+?):(\d+):(?:\d+:)? (?:fatal )?error:/gm;

/** A fault that could be injected. */
export interface Candidate extends Site {
  /** The number of its switch. */
  id: number;
  file: string;
  dialect: FaultDialect;
  /** Names it in the journal. It is the same in every command. */
  key: string;
}

/** One build with every fault that could be injected, each behind a switch. */
interface SwitchedBuild {
  subject: Subject;
  candidates: Candidate[];
}

/** Undefined if the code has no place for these faults. */
export async function buildWithSwitches(
  state: MakingState,
  base: Edits,
  types: FaultType[],
): Promise<SwitchedBuild | undefined> {
  const { context, target } = state.job;
  let candidates = await findCandidates(state, base, types);
  for (let builds = 1; candidates.length > 0; builds++) {
    try {
      return { subject: await subjectOf(context, target, switchedVersion(state, base, candidates)), candidates };
    } catch (error) {
      if (!(error instanceof BuildFailure) || builds === MAX_BUILDS) throw error;
      const blamed = new Set(blamedBy(error.log, candidates, builds > BUILDS_BLAMING_FUNCTIONS ? "file" : "function"));
      if (blamed.size === 0) throw error;
      candidates = candidates.filter((candidate) => !blamed.has(candidate));
    }
  }
  return undefined;
}

async function findCandidates({ job, source }: MakingState, base: Edits, types: FaultType[]): Promise<Candidate[]> {
  const { context, target } = job;
  const syntax = await syntaxOf(target);
  const read = source.reader(base);
  const { codeFiles } = await subjectOf(context, target, base);
  const sites = codeFiles.flatMap((file) => {
    const dialect = syntax.dialectOf(file);
    if (!dialect) return [];
    const skipped = (name: string): void => context.progress({ type: "note", text: tooDeepText(`${name} in ${file}`) });
    const inFile = sitesIn(dialect, read(file), types, skipped);
    return inFile.map((site) => ({ ...site, file, dialect, key: keyOf(file, site) }));
  });
  // Where there are more sites than switches, the sample does not depend on the command's seed.
  const sample = shuffled(sites, 0, ({ key }) => key).slice(0, MAX_SWITCHES);
  return sample.map((site, index) => ({ ...site, id: index + 1 }));
}

function keyOf(file: string, { type, splices, wrappings }: Site): string {
  const ranges = wrappings.map(({ start, end }) => `${start}-${end}`);
  return `${type} ${file} ${splices[0]?.start} ${ranges.join(",")}`;
}

/** `base` with each of these faults behind its switch. */
export function switchedVersion({ source }: MakingState, base: Edits, candidates: Candidate[]): Edits {
  const read = source.reader(base);
  const files = new Map<string, Uint8Array>();
  for (const [file, inFile] of groupBy(candidates, (candidate) => candidate.file))
    files.set(file, withSwitches(inFile[0].dialect, read(file), inFile));
  return source.changed(base, files);
}

/**
 * The candidates in each function or file in which the compiler's `log` has an error. A parser misreads some code,
 * because it has no preprocessor and no types.
 */
export function blamedBy<T extends Candidate>(log: string, candidates: T[], scope: "function" | "file"): T[] {
  const blamed = new Set<T>();
  for (const [, path = "", line] of log.matchAll(COMPILER_ERROR)) {
    const inFile = candidates.filter(({ file }) => posix.basename(file) === posix.basename(path));
    const distance = ({ lines }: Candidate): number => Math.min(...lines.map((own) => Math.abs(own - Number(line))));
    const [nearest] = inFile.toSorted((a, b) => distance(a) - distance(b));
    for (const candidate of inFile) {
      if (scope === "file" || candidate.function === nearest?.function) blamed.add(candidate);
    }
  }
  return candidates.filter((candidate) => blamed.has(candidate));
}
