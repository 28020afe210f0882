import type { AgentJobRunner } from "../../../../core/agent-job.js";
import { totalUsage } from "../../../../core/usage.js";
import { OPERATORS } from "../../../../rewriting/operators/registry.js";
import { digestOf } from "../../../../support/hash.js";
import { prompt } from "../../../../support/package-files.js";
import type { Injector } from "../../task.js";
import type { Transformed } from "../author.js";
import { confirm } from "../confirm.js";
import { checkFixed, type Exposure, expose, type Failed, listFailures } from "../exposure.js";
import { operatorChoices } from "../transform.js";
import { stillExposes } from "../witness.js";
import { Dropped } from "../workshop.js";
import { commission } from "./commission.js";
import { distantFiles } from "./distant.js";
import { demands, excerpt, explain } from "./feedback.js";
import type { AgentBug } from "./injection.js";
import { checkDiscretion, checkNothingLost, checkRefactoring, checkSameBug } from "./inspection.js";
import { withEndingsOf } from "./marked.js";
import type { OperatorBrief } from "./specs.js";

/** An operator that the agent declines does not count, since many have no place in a given function. */
const REVERTS_PER_STEP = 3;

/** Has an agent apply operators to one bug, each to the result of the last that held. */
export class AgentChain {
  private current: Transformed;
  /** Declined or reverted at an earlier step, so others go first. */
  private readonly spurned = new Set<OperatorBrief>();

  constructor(
    private readonly agent: AgentJobRunner,
    private readonly bug: AgentBug,
    private readonly operators: OperatorBrief[],
    private injector: Injector,
  ) {
    this.current = { exposure: bug.bare, fixed: bug.fixed, operators: [], steps: [] };
  }

  async extendTo(depth: number): Promise<Transformed> {
    while (this.current.operators.length < depth) this.current = await this.step();
    return { ...this.current, injector: this.injector, distant: await distantFiles(this.bug.shop, this.current) };
  }

  private async step(): Promise<Transformed> {
    const { shop, candidate, witness } = this.bug;
    const { family, source } = candidate;
    const { exposure, operators: applied } = this.current;
    const choices = operatorChoices(shop, family, applied, this.operators);
    const queue = choices.sort((a, b) => Number(this.spurned.has(a)) - Number(this.spurned.has(b)));
    const verdicts = new Map<OperatorBrief, Dropped>();
    let reverts = 0;
    for (const operator of queue) {
      const before = verdicts.get(operator);
      const { result, usage } = await commission(shop, this.agent, {
        id: `${family}-${operator.name}-${digestOf([operator, exposure.dual, reverts]).slice(0, 8)}`,
        title: `${operator.name} for ${family}`,
        source,
        testFile: witness.file.path,
        start: exposure.dual,
        brief: (checks) =>
          prompt("inject/operator", {
            target: shop.target.name,
            file: source.path,
            title: operator.title,
            description: operator.description,
            demands: demands(operator),
            test: [witness.test, witness.file.path].flatMap((name) => (name ? `\`${name}\`` : [])).join(" in "),
            api: prompt("inject/same-api"),
            rules: prompt("inject/rules", { file: source.path, checks }),
            earlier: before ? prompt("inject/reverted", { verdict: explain(before) }) : "",
          }),
        validate: (marked) => this.validate(operator.name, withEndingsOf(exposure.dual, marked)),
        describe: ({ exposure: { failures } }) =>
          prompt("inject/accepted", { failures: excerpt(listFailures(failures)) }),
      });
      this.injector = { ...this.injector, usage: totalUsage([this.injector.usage, usage]) };
      if (!(result instanceof Dropped)) return result;
      this.spurned.add(operator);
      if (result.reason === "declined") continue;
      verdicts.set(operator, result);
      this.injector.reverted = [...this.injector.reverted, operator.name];
      if (++reverts === REVERTS_PER_STEP) break;
      queue.push(operator);
    }
    throw new Dropped("no-operator");
  }

  private async validate(operator: string, marked: string): Promise<Transformed> {
    const { shop, candidate, witness, bare, suspects } = this.bug;
    const { source } = candidate;
    const { exposure: before, operators, steps } = this.current;
    const twins = shop.rewriter.twins(marked);
    const near = witness.context.flatMap((index) => shop.project.functions[index] ?? []);
    checkRefactoring(
      source,
      before.twins.buggy,
      twins.buggy,
      near.filter(({ path }) => path === source.path),
    );
    checkSameBug(source.path, bare.twins, twins);
    checkDiscretion(source, twins.buggy);
    if (OPERATORS.some(({ name }) => name === operator)) checkNothingLost(source.path, before.twins.fixed, twins.fixed);

    const exposure = await expose(shop, candidate, marked);
    const fixed = await checkFixed(shop, candidate, exposure);
    if (!stillExposes(witness, exposure)) throw new Dropped("not-exposed");
    checkSameFailures(bare, exposure);
    await confirm(shop, witness, { exposure, fixed }, suspects);
    return { exposure, fixed, operators: [...operators, operator], steps: [...steps, twins.buggy] };
  }
}

/** An operator may spare a test the bug. One that fails anew, or in another way, has met another bug. */
function checkSameFailures(bare: Exposure, { failures }: Exposure): void {
  const key = ({ file, name, failure }: Failed): string => `${file} ${name} ${failure.type}`;
  const known = new Set(bare.failures.map(key));
  const others = failures.filter((failed) => !known.has(key(failed)));
  if (others.length > 0) throw new Dropped("changes-failure", listFailures(others));
}
