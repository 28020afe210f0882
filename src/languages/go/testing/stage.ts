import { randomInt } from "node:crypto";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Files } from "../../../core/task.js";
import {
  type Stage,
  type StageSetup,
  type Staging,
  type TestRun,
  type Twin,
  UnmergeableTwins,
  type WatchedRunner,
} from "../../../execution/project.js";
import type { Call, Watch } from "../../../execution/watching.js";
import { writeReadable } from "../../../support/files.js";
import { evenCopy, linkTree } from "../../../support/tree.js";
import type { Compiler, Program, Recipe } from "../build/compiler.js";
import type { Prepared } from "../build/prepare.js";
import { Runner, type RunRequest } from "./runner.js";

/**
 * How many copies of each twin a merged function has. `runtime/go/builder/merging.go` says why. A test would guess
 * their order once in 70 times, and has to do so for the blind and for the watched program.
 */
const COPIES = 4;

type Form = Twin | "blind" | "watched";

/** The twin of each copy, in a secret order. */
function randomSlots(): Twin[] {
  const slots: Twin[] = [];
  for (let copy = 0; copy < COPIES; copy++) {
    for (const twin of ["buggy", "fixed"] as const) slots.splice(randomInt(slots.length + 1), 0, twin);
  }
  return slots;
}

function randomSlotOf(twin: Twin, slots: Twin[]): number | undefined {
  const own = [...slots.keys()].filter((slot) => slots[slot] === twin);
  return own[randomInt(own.length)];
}

/** `runtime/go/watch/calls.go` marks such a call with a leaf. */
const countPanics = (calls: Call[]): number =>
  calls.filter(({ leaves }) => leaves.some(({ path }) => path === "panic")).length;

/** A submitted test. Each form of the code is linked with it once, when it is first run. */
export class GoStage implements Stage {
  private readonly programs = new Map<Form, Promise<Program>>();
  private readonly trees = new Map<Twin, Promise<string>>();
  private readonly slots = { blind: randomSlots(), watched: randomSlots() };
  /** How many calls panicked in each twin's last watched run with nothing changed. */
  private readonly panics: Record<Twin, number> = { buggy: 0, fixed: 0 };
  private readonly edits: Record<Twin, Files>;

  constructor(
    private readonly context: Context,
    private readonly prepared: Prepared,
    private readonly compiler: Compiler,
    private readonly setup: StageSetup,
    /** An empty folder that lasts as long as the stage. */
    private readonly dir: string,
  ) {
    this.edits = { buggy: setup.buggy.edits, fixed: (setup.fixed ?? setup.buggy).edits };
  }

  get limits(): Stage["limits"] {
    return this.setup.limits;
  }

  /** A test that compiles with the buggy twin alone fails in its run on the fixed one. */
  async staging(): Promise<Staging> {
    const { forbidden, diagnostics } = await this.programOf("buggy");
    if (forbidden) return { staged: false, problem: "forbidden", reason: forbidden };
    if (diagnostics) return { staged: false, problem: "compile-error", twin: "buggy", diagnostics };
    return { staged: true, stage: this };
  }

  async run(twin: Twin): Promise<TestRun> {
    const [run] = await this.inNewSandbox(twin, [{}]);
    return run as TestRun;
  }

  runBlind(twins: Twin[]): Promise<TestRun[]> {
    const requests = twins.map((twin) => ({ slot: randomSlotOf(twin, this.slots.blind) }));
    return this.inNewSandbox("blind", requests);
  }

  async startWatched(): Promise<WatchedRunner> {
    const runner = await this.runnerOf("watched");
    return {
      run: async (twin, watch, selection) => {
        const slot = randomSlotOf(twin, this.slots.watched);
        const run = await runner.run({ ...selection, file: this.setup.testFile, slot, plan: this.planOf(watch) });
        if (run.ended === "finished" && watch.calls.length === 0) this.panics[twin] = countPanics(run.calls ?? []);
        return run;
      },
      close: () => runner.close(),
    };
  }

  /** Waits for the builds under way, which write in the stage's folder. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.programs.values(), ...this.trees.values()]);
  }

  private async inNewSandbox(form: Form, requests: Pick<RunRequest, "slot">[]): Promise<TestRun[]> {
    const runner = await this.runnerOf(form);
    const runs: TestRun[] = [];
    try {
      for (const request of requests) {
        const run = await runner.run({ ...request, file: this.setup.testFile, limits: this.limits });
        runs.push(run);
        if (run.ended !== "finished") break;
      }
      return runs;
    } finally {
      await runner.close();
    }
  }

  private async runnerOf(form: Form): Promise<Runner> {
    const program = await this.programOf(form);
    if (program.unmergeable) throw new UnmergeableTwins(program.unmergeable);
    // The plain twins compile with the test, so this is no fault of the test's, and must not become its grade.
    if (program.diagnostics && (form === "blind" || form === "watched"))
      throw new UnmergeableTwins(`The ${form} code does not compile:\n${program.diagnostics}`);
    const tree = await this.treeOf(form === "fixed" ? "fixed" : "buggy");
    const skipTests = this.runsOwnTestFile() ? this.prepared.skipTests : [];
    return new Runner(this.context, this.prepared.setup, { program, tree, skipTests, signal: this.setup.signal });
  }

  /** An agent's test is never skipped, whatever its name. */
  private runsOwnTestFile(): boolean {
    const { submitted, testFile } = this.setup;
    const { index, setup } = this.prepared;
    if (!Object.hasOwn(index.tests, testFile)) return false;
    const text = submitted.get(testFile);
    return text === undefined || readFileSync(join(setup.modules.root, testFile)).equals(text);
  }

  private programOf(form: Form): Promise<Program> {
    const program = this.programs.get(form) ?? this.compiler.link(this.recipeOf(form), join(this.dir, `${form}.test`));
    this.programs.set(form, program);
    return program;
  }

  private recipeOf(form: Form): Recipe {
    const { submitted, hidden, testFile } = this.setup;
    const tests = { dir: posix.dirname(testFile), only: testFile, submitted, hidden };
    if (form === "buggy" || form === "fixed") return { ...tests, form: "plain", edits: this.edits[form] };
    const slots = this.slots[form].map((twin) => twin === "buggy");
    return { ...tests, form, edits: this.edits.buggy, fixed: this.differingFiles(), slots };
  }

  /** The fixed twin's files that are not as in the buggy one. */
  private differingFiles(): Files {
    const read = (twin: Twin, path: string): Uint8Array =>
      this.edits[twin].get(path) ?? readFileSync(join(this.prepared.setup.modules.root, path));
    const paths = [...this.edits.buggy.keys(), ...this.edits.fixed.keys()];
    const differing = paths.filter((path) => Buffer.compare(read("buggy", path), read("fixed", path)) !== 0);
    return new Map(differing.map((path) => [path, read("fixed", path)]));
  }

  private treeOf(twin: Twin): Promise<string> {
    const tree = this.trees.get(twin) ?? this.layOut(twin);
    this.trees.set(twin, tree);
    return tree;
  }

  private async layOut(twin: Twin): Promise<string> {
    const { submitted, hidden } = this.setup;
    const folder = join(this.dir, twin);
    const written = new Map([...this.edits[twin], ...submitted]);
    linkTree(this.prepared.setup.modules.root, folder, (path) => !hidden.has(path) && !written.has(path));
    for (const [path, bytes] of written) await writeReadable(join(folder, path), bytes);
    return this.setup.concealsEdits ? evenCopy(folder) : folder;
  }

  private planOf({ calls, leaves, change, way }: Watch): string[] {
    const { enums, packages } = this.prepared.index;
    const modules = new Set(packages.map(({ modulePath }) => modulePath));
    const settings = {
      change: [change],
      way: [way],
      call: calls,
      leaf: leaves,
      // A call can throw in two ways. A test that is about the bug looks for the way in which the twins differ.
      throw: [this.panics.buggy === this.panics.fixed ? "error" : "panic"],
      enum: enums,
      module: [...modules],
    };
    return Object.entries(settings).flatMap(([name, values]) => values.map((value) => `${name} ${value}`));
  }
}
