import { z } from "zod";
import { Usage } from "../../core/agent.js";
import { PastFix } from "../../core/history.js";
import type { LoadedTask } from "../../core/kind.js";
import { type Files, TaskFields } from "../../core/task.js";
import { Contestant } from "../../core/trial.js";
import type { BugType } from "../../rewriting/bugs/bug-type.js";
import { OPERATORS } from "../../rewriting/operators/registry.js";
import { BranchmarkError, choose } from "../../support/errors.js";
import { StoredFormat } from "../../support/stored.js";
import { decodeText } from "../../support/text.js";
import { InnerPath, Name } from "../../support/validation.js";
import { BUCKETS, BUG_TYPES, REAL_BUG } from "./taxonomy.js";

export const Location = z.enum(["symptom", "file", "function", "line"], "expected symptom, file, function or line");

/** The agent that made a task. The tasks of a family each count the work that they share. */
const Injector = Contestant.pick({ agent: true, model: true, effort: true }).extend({
  /** The tries at making the bug, including the one that worked. */
  tries: z.int(),
  /** Operators that were applied and taken back. */
  reverted: z.array(Name),
  usage: Usage,
});
export type Injector = z.infer<typeof Injector>;

const Wording = z.object({ name: Name, title: z.string() });

export const WitnessTask = TaskFields.extend({
  bugType: Name,
  category: Name,
  /** The tasks that have the same bug at different depths share this name. */
  family: Name,
  /**
   * The digest of the bug without operators, so two makers that come upon the same bug give it the same one. An
   * imported bug that came with operators has none.
   */
  bugDigest: z.string().optional(),
  depth: z.int(),
  operators: z.array(Name),
  /** How many other functions of the file, with no bug, got operators too. It is left out where none did. */
  decoys: z.int().optional(),
  /** These three are of the buggy code, and `location` says how many of them the agent is told. */
  file: InnerPath,
  function: z.string(),
  line: z.int(),
  location: Location,
  /** The patch of a real or an imported bug can change more files than one. */
  otherFiles: z.array(InnerPath).optional(),
  /** The fixed twin is the clean code, without the operators, since an imported bug comes with no other. */
  unlikeTwins: z.literal(true).optional(),
  contextLength: z.int(),
  bucket: z.enum(BUCKETS),
  /** The test file that the agent writes. Unless the task has a mask, the project's own exposing test was there. */
  testPath: InnerPath,
  /** The limits for one run of the test. */
  limits: z.object({ cpuSeconds: z.number().positive(), wallSeconds: z.number().positive() }),
  /** Only a bug from the history has this. `description` is from the commit's message. */
  fix: PastFix.extend({ description: z.string() }).optional(),
  /** This is left out where rules made the task. */
  injector: Injector.optional(),
  /** What a brief says of a user's own bug type and operators. */
  ownBugType: Wording.extend({ description: z.string() }).optional(),
  ownOperators: z.array(Wording).optional(),
});
export type WitnessTask = z.infer<typeof WitnessTask>;

export const bugTypeOf = (task: WitnessTask): Pick<BugType, "title" | "description"> =>
  task.ownBugType ?? choose("bug type", task.bugType, [...BUG_TYPES, REAL_BUG]);

export const operatorTitles = ({ operators, ownOperators = [] }: WitnessTask): string[] =>
  operators.map((name) => choose("operator", name, [...ownOperators, ...OPERATORS]).title);

export type LoadedWitnessTask = LoadedTask<WitnessTask>;

/** A function of the clean code, by its file and line. */
export interface Place {
  path: string;
  line: number;
}

/** The patch from the clean code to the buggy code after one operator, in lines that are not blank. */
export interface Step {
  /** How many lines are added or removed. */
  lines: number;
  added: number;
  /** How many of the added lines the task's own patch adds too. */
  retained: number;
  /** The longest sequence of added and removed lines that it shares with the task's own patch. */
  common: number;
}

/** Keeps a task's tests from pointing at its bug. Imported tasks and those of the first release have none. */
export interface Mask {
  /** The project's own test file that exposes the bug. */
  ownTest: string;
  /** The only ones of `Project.testFiles` that the agent gets. */
  shown: string[];
}

export interface Answer {
  /** The patch from the clean code to the buggy twin. */
  bugPatch: Uint8Array;
  /** For a task with decoys: the part of `bugPatch` that is the bug and the operators around it. */
  withoutDecoys?: Uint8Array;
  /** The patch from the buggy twin to the fixed twin. */
  fixPatch: Uint8Array;
  mask?: Mask;
  /** The test of the project's own exposing file that `context` was traced from. It is left out where the whole file was traced. */
  test?: string;
  /** The test files that expose the bug, or might, and any file that holds a copy of the clean code. */
  exposing: string[];
  /** The functions that the test enters, in the order of first entry. */
  context: Place[];
  /** What an imported bug's benchmark shows in the place of those functions. */
  contextText?: string;
  /** There is one step for each operator. An imported task has none. */
  steps?: Step[];
}

const WITHOUT_DECOYS = "without-decoys.patch";
const CONTEXT_TEXT = "context.txt";

/** Paths share their start, and a context can have a thousand entries, so both are packed. */
const answerFormat = new StoredFormat(
  "witness-answer",
  2,
  z.object({
    test: z.string().optional(),
    /** The paths, sorted. Each is `N REST`: the first N characters of the one before, and the rest. */
    paths: z.array(z.string().regex(/^\d+ /)),
    /** Indices into `paths`, with spaces between. */
    exposing: z.string().regex(/^[\d ]*$/),
    /** `ownTest` is an index into `paths`, and `shown` is written like `exposing`. */
    mask: z.object({ ownTest: z.int(), shown: z.string().regex(/^[\d ]*$/) }).optional(),
    /** `PATH:LINE` for each function. */
    context: z.string().regex(/^[\d: ]*$/),
    /** `LINES:ADDED:RETAINED:COMMON` for each step. */
    steps: z.string().regex(/^[\d: ]*$/),
  }),
  1,
);

export function packAnswer(answer: Answer): Files {
  const { bugPatch, withoutDecoys, fixPatch, mask, test, exposing, context, steps = [] } = answer;
  const ofMask = mask ? [mask.ownTest, ...mask.shown] : [];
  const paths = [...new Set([...exposing, ...ofMask, ...context.map(({ path }) => path)])].sort();
  const indices = (some: string[]): string => some.map((path) => paths.indexOf(path)).join(" ");
  const packed = answerFormat.stringify({
    test,
    paths: paths.map((path, index) => {
      const shared = path.split("").findIndex((character, at) => character !== paths[index - 1]?.[at]);
      return `${shared} ${path.slice(shared)}`;
    }),
    exposing: indices(exposing),
    mask: mask && { ownTest: paths.indexOf(mask.ownTest), shown: indices(mask.shown) },
    context: context.map(({ path, line }) => `${paths.indexOf(path)}:${line}`).join(" "),
    steps: steps.map(({ lines, added, retained, common }) => [lines, added, retained, common].join(":")).join(" "),
  });
  return new Map([
    ["bug.patch", bugPatch],
    ...(withoutDecoys ? [[WITHOUT_DECOYS, withoutDecoys] as const] : []),
    ["fix.patch", fixPatch],
    ...(answer.contextText ? [[CONTEXT_TEXT, Buffer.from(answer.contextText)] as const] : []),
    ["answer.json", Buffer.from(packed)],
  ]);
}

export function answerOf({ task, secrets }: Pick<LoadedWitnessTask, "task" | "secrets">): Answer {
  const secret = (name: string): Uint8Array => {
    const bytes = secrets.get(name);
    if (!bytes) throw new BranchmarkError(`The task ${task.id} has no ${name}.`);
    return bytes;
  };
  const packed = answerFormat.parse(decodeText(secret("answer.json")), `private/tasks/${task.id}/answer.json`);
  const paths: string[] = [];
  for (const entry of packed.paths) {
    const shared = (paths.at(-1) ?? "").slice(0, Number.parseInt(entry, 10));
    paths.push(shared + entry.slice(entry.indexOf(" ") + 1));
  }
  const entries = (text: string): number[][] => {
    const words = text.match(/\S+/g) ?? [];
    return words.map((word) => word.split(":").map(Number));
  };
  const pathsIn = (indices: string): string[] => entries(indices).map(([index = 0]) => paths[index] ?? "");
  return {
    bugPatch: secret("bug.patch"),
    withoutDecoys: secrets.get(WITHOUT_DECOYS),
    fixPatch: secret("fix.patch"),
    contextText: secrets.has(CONTEXT_TEXT) ? decodeText(secret(CONTEXT_TEXT)) : undefined,
    test: packed.test,
    exposing: pathsIn(packed.exposing),
    mask: packed.mask && { ownTest: paths[packed.mask.ownTest] ?? "", shown: pathsIn(packed.mask.shown) },
    context: entries(packed.context).map(([index = 0, line = 0]) => ({ path: paths[index] ?? "", line })),
    steps: entries(packed.steps).map(([lines = 0, added = 0, retained = 0, common = 0]) => ({
      lines,
      added,
      retained,
      common,
    })),
  };
}

/** The project's own test file that exposes the bug. */
export function ownTestOf(made: Pick<LoadedWitnessTask, "task" | "secrets">): string {
  return answerOf(made).mask?.ownTest ?? made.task.testPath;
}
