import type { AgentJobRunner } from "../../../../core/agent-job.js";
import { totalUsage } from "../../../../core/usage.js";
import type { Dual } from "../../../../rewriting/contract.js";
import { OPERATORS } from "../../../../rewriting/operators/registry.js";
import { digestOf } from "../../../../support/hash.js";
import { prompt } from "../../../../support/package-files.js";
import type { Injector } from "../../task.js";
import type { Transformed } from "../bug-maker.js";
import { confirm } from "../confirm.js";
import { WitnessDrop } from "../drop.js";
import { checkFixed, type Exposure, expose, type Failed, listFailures } from "../exposure.js";
import { operatorChoices } from "../transform.js";
import { stillExposes } from "../witness.js";
import { distantFiles } from "./distant.js";
import { requestEdit } from "./edit-request.js";
import { acceptance, listDemands, refusal } from "./feedback.js";
import type { AgentBug } from "./injection.js";
import { checkNoHints, checkNothingLost, checkRefactoring, checkSameBug } from "./inspection.js";
import { withEndingsOf } from "./marked.js";
import type { OperatorBrief } from "./specs.js";

/** An operator that the agent declines does not count, since many have no place in a given function. */
const MAX_REVERTS_PER_STEP = 3;

/** Has an agent apply operators to one bug, each to the result of the last one that was accepted. */
export class AgentOperatorChain {
  private current: Transformed;
  /** These operators were declined or reverted before, so others go first. */
  private readonly failedBefore = new Set<OperatorBrief>();

  constructor(
    private readonly agent: AgentJobRunner,
    private readonly injected: AgentBug,
    private readonly operators: OperatorBrief[],
    private injector: Injector,
  ) {
    this.current = { exposure: injected.bare, fixed: injected.fixed, operators: [], steps: [] };
  }

  async extendTo(depth: number): Promise<Transformed> {
    while (this.current.operators.length < depth) this.current = await this.step();
    const distant = await distantFiles(this.injected.setup, this.current);
    return { ...this.current, injector: this.injector, distant };
  }

  private async step(): Promise<Transformed> {
    const { setup, bug } = this.injected;
    const queue = operatorChoices(setup, bug.family, this.current.operators, this.operators);
    queue.sort((a, b) => Number(this.failedBefore.has(a)) - Number(this.failedBefore.has(b)));
    const lastDrops = new Map<OperatorBrief, WitnessDrop>();
    let reverts = 0;
    // A reverted operator goes to the end of the queue, where this loop comes to it again.
    for (const operator of queue) {
      const result = await this.tryOperator(operator, reverts, lastDrops.get(operator));
      if (!(result instanceof WitnessDrop)) return result;
      this.failedBefore.add(operator);
      if (result.reason === "declined") continue;
      lastDrops.set(operator, result);
      this.injector = { ...this.injector, reverted: [...this.injector.reverted, operator.name] };
      reverts++;
      if (reverts === MAX_REVERTS_PER_STEP) break;
      queue.push(operator);
    }
    throw new WitnessDrop("no-operator");
  }

  private async tryOperator(
    operator: OperatorBrief,
    reverts: number,
    lastDrop: WitnessDrop | undefined,
  ): Promise<Transformed | WitnessDrop> {
    const { setup, bug, witness } = this.injected;
    const { dual } = this.current.exposure;
    const { result, usage } = await requestEdit(setup, this.agent, {
      id: `${bug.family}-${operator.name}-${digestOf([operator, dual, reverts]).slice(0, 8)}`,
      title: `${operator.name} for ${bug.family}`,
      source: bug.source,
      testFile: witness.file.path,
      start: dual,
      brief: (checks) => this.writeBrief(operator, lastDrop, checks),
      validate: (edited) => this.validate(operator.name, withEndingsOf(dual, edited)),
      describe: ({ exposure }) => acceptance(exposure),
    });
    this.injector = { ...this.injector, usage: totalUsage([this.injector.usage, usage]) };
    return result;
  }

  private writeBrief(operator: OperatorBrief, lastDrop: WitnessDrop | undefined, checks: number): string {
    const { setup, bug, witness } = this.injected;
    const testFile = `\`${witness.file.path}\``;
    return prompt("inject/operator", {
      target: setup.target.name,
      file: bug.source.path,
      title: operator.title,
      description: operator.description,
      demands: listDemands(operator),
      test: witness.test ? `\`${witness.test}\` in ${testFile}` : testFile,
      api: prompt("inject/same-api"),
      rules: prompt("inject/rules", { file: bug.source.path, checks }),
      earlier: lastDrop ? prompt("inject/reverted", { verdict: refusal(lastDrop) }) : "",
    });
  }

  private async validate(operator: string, dual: Dual): Promise<Transformed> {
    const { setup, bug, witness, bare, suspects } = this.injected;
    const { source } = bug;
    const { exposure: before, operators, steps } = this.current;
    const twins = setup.twinsOf(dual);
    const entered = witness.context.flatMap((index) => setup.project.functions[index] ?? []);
    const enteredInFile = entered.filter(({ path }) => path === source.path);
    checkRefactoring(source, before.twins.buggy, twins.buggy, enteredInFile);
    checkSameBug(source.path, bare.twins, twins);
    checkNoHints(source, twins.buggy);
    const isBuiltIn = OPERATORS.some(({ name }) => name === operator);
    if (isBuiltIn) checkNothingLost(source.path, before.twins.fixed, twins.fixed);

    const exposure = await expose(setup, bug, dual);
    const fixed = await checkFixed(setup, bug, exposure);
    if (!stillExposes(witness, exposure)) throw new WitnessDrop("not-exposed");
    checkSameFailures(bare, exposure);
    await confirm(setup, witness, { exposure, fixed }, { exposing: suspects });
    return { exposure, fixed, operators: [...operators, operator], steps: [...steps, twins.buggy] };
  }
}

/** After an operator, fewer tests may meet the bug. A test that fails anew, or in another way, has met another bug. */
function checkSameFailures(bare: Exposure, { failures }: Exposure): void {
  const keyOf = ({ file, name, failure }: Failed): string => `${file} ${name} ${failure.type}`;
  const known = new Set(bare.failures.map(keyOf));
  const others = failures.filter((failed) => !known.has(keyOf(failed)));
  if (others.length > 0) throw new WitnessDrop("changes-failure", listFailures(others));
}
