import type { AgentJobRunner } from "../../../../core/agent-job.js";
import { promptDigest } from "../../../../support/package-files.js";
import type { Author } from "../author.js";
import type { Register } from "../duplicates.js";
import type { Workshop } from "../workshop.js";
import { injectBug } from "./injection.js";
import { type Lead, surveyLeads } from "./leads.js";
import { AgentChain } from "./refactoring.js";
import { builtInOperatorBriefs, isFor } from "./specs.js";

/** Every candidate is paid for, and a project may have no place at all for a bug type. */
const PATIENCE = 6;

/** Has an agent make bugs from written specifications. */
export function agentAuthor(shop: Workshop, agent: AgentJobRunner, register: Register): Author<Lead> {
  const { options, rewriter, target } = shop;
  const operators = [
    ...options.specs.operators
      .filter((spec) => isFor(target.language, spec))
      .map((spec) => ({ ...spec, name: spec.operator })),
    ...builtInOperatorBriefs().filter((operator) => rewriter.operators.some(({ name }) => name === operator.name)),
  ];
  return {
    patience: PATIENCE,
    survey: () => surveyLeads(shop, [agent.terms, promptDigest("inject/")]),
    async inject(order) {
      const { tries, usage, ...bug } = await injectBug(shop, agent, register, order);
      const chain = new AgentChain(agent, bug, operators, { ...agent.who, tries, reverted: [], usage });
      return { ...bug, extendTo: (depth) => chain.extendTo(depth) };
    },
  };
}
