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
import type { Workshop } from "./workshop.js";

const MAX_SWITCHES = SURVEY - 1;
const MAX_BUILDS = 8;

export interface Candidate extends Site {
  /** Its switch. */
  id: number;
  file: string;
  dialect: FaultDialect;
  /** The same in every command. */
  key: string;
}

/** One build with every fault that could be injected, each behind a switch. */
export interface Switchboard {
  subject: Subject;
  candidates: Candidate[];
}

export async function buildSwitchboard(
  shop: Workshop,
  base: Edits,
  types: FaultType[],
): Promise<Switchboard | undefined> {
  const { context, target } = shop.job;
  const syntax = await syntaxOf(target);
  const read = shop.source.reader(base);
  const { codeFiles } = await subjectOf(context, target, base);
  const sites = codeFiles.flatMap((file) => {
    const dialect = syntax.dialectOf(file);
    if (!dialect) return [];
    const skipped = (name: string): void => context.progress({ type: "note", text: tooDeepText(`${name} in ${file}`) });
    return sitesIn(dialect, read(file), types, skipped).map((site) => {
      const key = `${site.type} ${file} ${site.splices[0]?.start} ${site.wrappings.map(({ start, end }) => `${start}-${end}`)}`;
      return { ...site, file, dialect, key };
    });
  });
  let candidates = shuffled(sites, 0, ({ key }) => key)
    .slice(0, MAX_SWITCHES)
    .map((site, index) => ({ ...site, id: index + 1 }));

  for (let builds = 1; candidates.length > 0; builds++) {
    try {
      return { subject: await subjectOf(context, target, switchedVersion(shop, base, candidates)), candidates };
    } catch (error) {
      const left =
        error instanceof BuildFailure ? unblamed(candidates, error.log, builds > MAX_BUILDS / 2) : candidates;
      if (left.length === candidates.length || builds === MAX_BUILDS) throw error;
      candidates = left;
    }
  }
  return undefined;
}

/** `base` with each of these faults behind its switch. */
export function switchedVersion({ source }: Workshop, base: Edits, candidates: Candidate[]): Edits {
  const files = [...groupBy(candidates, ({ file }) => file)].map(
    ([file, own]) => [file, withSwitches(own[0].dialect, source.reader(base)(file), own)] as const,
  );
  return source.changed(base, new Map(files));
}

/** A parser without the preprocessor or types misreads some code. The compiler says where, and those functions go. */
export function unblamed<T extends Candidate>(candidates: T[], log: string, wholeFiles: boolean): T[] {
  const errors = [...log.matchAll(/^(.+?):(\d+):(?:\d+:)? (?:fatal )?error:/gm)];
  const blamed = errors.flatMap(([, path = "", line]) => {
    const inFile = candidates.filter(({ file }) => posix.basename(file) === posix.basename(path));
    const distance = ({ lines }: Candidate): number => Math.min(...lines.map((own) => Math.abs(own - Number(line))));
    const [nearest] = inFile.toSorted((a, b) => distance(a) - distance(b));
    return wholeFiles ? inFile : inFile.filter((site) => site.function === nearest?.function);
  });
  const gone = new Set(blamed);
  return candidates.filter((site) => !gone.has(site));
}
