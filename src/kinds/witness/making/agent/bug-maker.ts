import type { AgentJobRunner } from "../../../../core/agent-job.js";
import { promptDigest } from "../../../../support/package-files.js";
import type { BugMaker } from "../bug-maker.js";
import type { DuplicateIndex } from "../duplicates.js";
import type { Setup } from "../setup.js";
import { type AgentCandidate, surveyFunctions } from "./candidates.js";
import { injectBug } from "./injection.js";
import { AgentOperatorChain } from "./refactoring.js";
import { builtInOperatorBriefs, isFor, type OperatorBrief } from "./specs.js";

/** Every candidate is paid for, and a project may have no place at all for a bug type. */
const MAX_DROPS_IN_A_ROW = 6;

/** Has an agent make bugs from written specifications. */
export function agentBugMaker(
  setup: Setup,
  agent: AgentJobRunner,
  duplicates: DuplicateIndex,
): BugMaker<AgentCandidate> {
  const operators = operatorsFor(setup);
  return {
    maxDropsInARow: MAX_DROPS_IN_A_ROW,
    survey: () => surveyFunctions(setup, [agent.terms, promptDigest("inject/")]),
    async inject(planned) {
      const { tries, usage, ...injected } = await injectBug(setup, agent, duplicates, planned);
      const chain = new AgentOperatorChain(agent, injected, operators, { ...agent.who, tries, reverted: [], usage });
      return { ...injected, extendTo: (depth) => chain.extendTo(depth) };
    },
  };
}

/** The user's own operators, and then the built-in ones, as far as they suit the target's language. */
function operatorsFor({ options, rewriter, target }: Setup): OperatorBrief[] {
  const specs = options.specs.operators.filter((spec) => isFor(target.language, spec));
  const builtIn = builtInOperatorBriefs().filter((brief) => rewriter.operators.some(({ name }) => name === brief.name));
  return [...specs.map((spec) => ({ ...spec, name: spec.operator })), ...builtIn];
}
