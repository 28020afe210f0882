import type { Context } from "../../core/context.js";
import type { Files } from "../../core/task.js";
import type { SourceFunction } from "../../execution/project.js";
import { idPrefixOf } from "../../kinds/making/names.js";
import { type ImportedTask, importWitnessTask } from "../../kinds/witness/public.js";
import { digestFiles, digestOf } from "../../support/hash.js";
import type { Case, Method } from "./case.js";
import type { Injected } from "./projects.js";

/** Leaves room for a digest within the limit on a name's length. */
const MAX_BUG_TYPE_LENGTH = 80;

/** A case with its project and its files. */
export interface Loaded extends Case, Injected {
  methods: Method[];
  /** The buggy files with only the bug mended, where the case has them. */
  fixed?: Files;
}

/** Makes a witness task of a case. `testTime` is the CPU seconds for one run of a test. */
export function taskOf(context: Context, loaded: Loaded, testTime: number): Promise<ImportedTask> {
  const { target, buggy, labels } = loaded;
  const isRelated = (path: string): boolean => loaded.relatedFiles.includes(path);
  const [file = "", ...otherFiles] = [...buggy.keys()].sort((a, b) => Number(isRelated(b)) - Number(isRelated(a)));
  // A case does not say which others have its bug. Those that may have it are one family, so that no split parts them.
  const familyDigest = digestOf([loaded.repo, labels.bugType, file]).slice(0, 12);
  return importWitnessTask(context, {
    target,
    labels: {
      id: `${idPrefixOf(target)}-${digestOf([target.digest, loaded.id, digestFiles(buggy)]).slice(0, 12)}`,
      importedFrom: { format: "witnessgym", name: loaded.id },
      ...labels,
      family: `${labels.bugType.slice(0, MAX_BUG_TYPE_LENGTH)}-${familyDigest}`,
    },
    buggy,
    fixed: loaded.fixed,
    file,
    otherFiles,
    testPath: loaded.testPath,
    testTime,
    bucket: loaded.bucket,
    contextText: loaded.summary,
    contextAmong: (functions) => [...new Set(loaded.methods.flatMap((method) => functionFor(method, functions) ?? []))],
  });
}

/** A method's name without its class and its parameters. */
const simpleName = (name: string): string | undefined => name.replace(/\(.*/s, "").split(/[.#:]/).at(-1);

/** The project's function that an entry of the case's own list means. Its name counts for more than its line. */
function functionFor({ name, path, line = 0 }: Method, functions: SourceFunction[]): SourceFunction | undefined {
  const inFile = functions.filter((entry) => entry.path === path);
  const named = inFile.filter((entry) => name !== undefined && simpleName(entry.name) === simpleName(name));
  const holdsLine = (entry: SourceFunction): boolean => entry.line <= line && line <= entry.lastLine;
  const [nearest] = named.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line));
  return named.findLast(holdsLine) ?? nearest ?? inFile.findLast(holdsLine);
}
