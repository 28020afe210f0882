// Keeps bugs that mask or depend on each other out of one hunt.
import { failuresOf, type Project } from "../../../execution/project.js";
import { answerOf, canBeSubmitted, changedFunctions, ownTestOf } from "../../witness/public.js";
import { buildWith } from "../builder.js";
import { editsOf, referenceFiles } from "../materials.js";
import type { Bug } from "../task.js";

export type Clash = "same-function" | "overlaps" | "too-large" | "depends";

/** The functions that a bug changes, each as its path and line in the clean code. */
function placesOf(project: Project, bug: Bug): string[] {
  const indices = [...editsOf(project, bug)].flatMap(([path, bytes]) => changedFunctions(project, path, [bytes]));
  return indices.map((index) => `${project.functions[index]?.path}:${project.functions[index]?.line}`);
}

/** Bugs that can share a hunt. */
export class IndependentBugs {
  readonly bugs: Bug[] = [];
  /** The functions that those bugs change. */
  private readonly taken: string[] = [];

  constructor(private readonly project: Project) {}

  /** Adds the bug, or says why it cannot join the others. */
  async add(bug: Bug): Promise<Clash | undefined> {
    const own = placesOf(this.project, bug);
    if (own.some((place) => this.taken.includes(place))) return "same-function";
    const all = [...this.bugs, bug];
    if (!(await buildWith(this.project, all))) return "overlaps";
    if (!canBeSubmitted(referenceFiles(this.project, all))) return "too-large";

    // A bug can change only the result of a test that enters its function.
    const inDoubt = this.bugs.filter((other) => testEnters(other, own));
    if (testEnters(bug, this.taken)) inDoubt.push(bug);
    for (const each of inDoubt) {
      if (!(await this.showsAmong(each, all))) return "depends";
    }
    this.taken.push(...own);
    this.bugs.push(bug);
    return undefined;
  }

  /** Whether some test fails on the bug alone and among all, and passes once that one bug is fixed. */
  private async showsAmong(bug: Bug, all: Bug[]): Promise<boolean> {
    const withOthers = await this.failingOn(all, bug);
    const withoutIt = await this.failingOn(
      all.filter((other) => other !== bug),
      bug,
    );
    if (!withOthers || !withoutIt) return false;
    const alone = await this.failingOn([bug], bug);
    return alone?.some((test) => withOthers.includes(test) && !withoutIt.includes(test)) ?? false;
  }

  /** The failing tests of a bug's own test file, on the code with `present`. Undefined if the file does not finish. */
  private async failingOn(present: Bug[], bug: Bug): Promise<string[] | undefined> {
    const variant = await buildWith(this.project, present);
    if (!variant) return undefined;
    const run = await this.project.run(variant, { files: [ownTestOf(bug)], limits: bug.task.limits });
    if (run.ended !== "finished") return undefined;
    const failures = failuresOf(run);
    // A file that does not load has run none of its tests.
    return failures.some(({ failure }) => failure.cause === "loading") ? undefined : failures.map(({ name }) => name);
  }
}

function testEnters(bug: Bug, places: string[]): boolean {
  return answerOf(bug).context.some(({ path, line }) => places.includes(`${path}:${line}`));
}
