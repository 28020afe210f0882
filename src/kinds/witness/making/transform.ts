import type { Dual, OperatorJob } from "../../../rewriting/contract.js";
import { choose } from "../../../support/errors.js";
import { Random } from "../../../support/random.js";
import { catchDrop } from "../../making/drop.js";
import type { Injected, Transformed } from "./bug-maker.js";
import { WitnessDrop } from "./drop.js";
import { checkFixed, expose, selectionOf } from "./exposure.js";
import type { Setup } from "./setup.js";
import { replacing } from "./source.js";
import { stillExposes } from "./witness.js";

const CANDIDATES_PER_OPERATOR = 2;
/** With more uses of one operator, the code has a chain of nearly equal names that nobody would write. */
const MAX_USES = 3;
const MAX_REVERTS_PER_BUG = 6;

/** A bug with operators around it, which has not been tested. */
interface Draft {
  dual: Dual;
  operators: string[];
  steps: string[];
}

/** The operators to try next: the next one of the user's sequence, or else all in a seeded order, the least used first. */
export function operatorChoices<T extends { name: string }>(
  { options }: Setup,
  family: string,
  applied: string[],
  all: T[],
): T[] {
  const next = options.operators?.[applied.length];
  if (next) return [choose("operator", next, all)];
  const uses = ({ name }: T): number => applied.filter((earlier) => earlier === name).length;
  const seeded = new Random(`${options.seed} ${family} ${applied.length}`).shuffle(all);
  return seeded.filter((operator) => uses(operator) < MAX_USES).sort((a, b) => uses(a) - uses(b));
}

/** Applies the rules' operators to one bug. A deeper result goes on from the one before it. */
export class OperatorChain {
  private reverts = 0;
  /** The deepest result that has passed its tests. */
  private current: Transformed | undefined;

  constructor(
    private readonly setup: Setup,
    private readonly injected: Injected,
  ) {}

  /** Nearly every step works, so all are applied and tested once. If that fails, each is tested and may be reverted. */
  async extendTo(depth: number): Promise<Transformed> {
    const draft = await this.applyUntested(depth);
    const atOnce = await catchDrop(WitnessDrop, this.test(draft));
    if (!(atOnce instanceof WitnessDrop)) {
      this.current = atOnce;
      return atOnce;
    }
    if (depth === 0) throw atOnce;
    while (this.current?.operators.length !== depth) this.current = await this.firstStepThatWorks();
    return this.current;
  }

  private get currentDraft(): Draft {
    if (!this.current) return { dual: this.injected.bare.dual, operators: [], steps: [] };
    const { exposure, operators, steps } = this.current;
    return { dual: exposure.dual, operators, steps };
  }

  private async applyUntested(depth: number): Promise<Draft> {
    let draft = this.currentDraft;
    while (draft.operators.length < depth) {
      const { value: best } = await this.nextSteps(draft).next();
      if (!best) throw new WitnessDrop("no-operator");
      draft = best;
    }
    return draft;
  }

  private async firstStepThatWorks(): Promise<Transformed> {
    let lastDrop = new WitnessDrop("no-operator");
    for await (const draft of this.nextSteps(this.currentDraft)) {
      const result = await catchDrop(WitnessDrop, this.test(draft));
      if (!(result instanceof WitnessDrop)) return result;
      lastDrop = result;
      this.reverts++;
      if (this.reverts > MAX_REVERTS_PER_BUG) break;
    }
    throw lastDrop;
  }

  private async test({ dual, operators, steps }: Draft): Promise<Transformed> {
    const { bug, bare, witness } = this.injected;
    const exposure = operators.length === 0 ? bare : await expose(this.setup, bug, dual);
    if (!stillExposes(witness, exposure)) throw new WitnessDrop("not-exposed");
    return { exposure, operators, steps, fixed: await checkFixed(this.setup, bug, exposure) };
  }

  /** The ways to apply one more operator, the best first. */
  private async *nextSteps({ dual, operators, steps }: Draft): AsyncGenerator<Draft, undefined> {
    const { project, options } = this.setup;
    const { family, source } = this.injected.bug;
    const rewriter = this.setup.rewriterOf(source.path);
    for (const operator of operatorChoices(this.setup, family, operators, rewriter.operators)) {
      const job: OperatorJob = {
        dual,
        random: new Random(`${options.seed} ${family} ${operators.length} ${operator.name}`),
        level: project.levelOf(source.path),
        isRequired: options.operators?.[operators.length] !== undefined,
        observe: (view) => this.observe(view),
      };
      let taken = 0;
      for await (const next of operator.candidates(job)) {
        const { buggy } = this.setup.twinsOf(next);
        yield { dual: next, operators: [...operators, operator.name], steps: [...steps, buggy] };
        taken++;
        if (taken === CANDIDATES_PER_OPERATOR) break;
      }
    }
  }

  private async observe(view: string): ReturnType<OperatorJob["observe"]> {
    const { project } = this.setup;
    const { bug, bare, witness } = this.injected;
    const variant = await project.build(replacing(bug.source, view));
    if ("diagnostics" in variant) return undefined;
    const failingTest = witness.test ?? bare.fitting.find((failed) => failed.file === witness.file.path)?.name;
    const witnessRun = await project.run(variant, selectionOf([witness.file], failingTest));
    const wholeRun = await project.run(variant, selectionOf(bare.reach));
    return { witness: witnessRun.output, all: wholeRun.output };
  }
}
