import { z } from "zod";
import { Budget } from "../core/agent.js";
import { BranchmarkError } from "../support/errors.js";
import { Count, Duration } from "../support/validation.js";

/** The limits that a suite sets for the tasks of one kind, in place of the kind's own. */
export const DefaultBudget = z
  .strictObject({
    seconds: Duration,
    turns: Budget.shape.turns,
    queries: Budget.shape.queries,
    tokens: Budget.shape.tokens,
  })
  .partial();
export type DefaultBudget = z.output<typeof DefaultBudget>;

/** The default budget of each kind, by the kind's name. */
export type DefaultBudgets = Record<string, DefaultBudget>;

/** How a request sets a default budget. The names are those of the options of `run`. */
export const BudgetOptions = z.object({
  time: Duration.optional(),
  turns: Count.optional(),
  queries: Count.optional(),
  tokens: Count.optional(),
});
export type BudgetOptions = z.input<typeof BudgetOptions>;
export type GivenLimits = z.output<typeof BudgetOptions>;

const OPTION_OF_LIMIT = { seconds: "time", turns: "turns", queries: "queries", tokens: "tokens" } as const;

interface Source {
  name: string;
  kinds: string[];
  budgets: DefaultBudgets;
}

/**
 * The budgets of a suite that takes tasks from `sources`. A run gives all tasks of one kind the same budget, so the sources
 * with that kind must agree on each limit that is not `given`.
 */
export function commonBudgets(sources: Source[], given: GivenLimits): DefaultBudgets {
  const budgets: DefaultBudgets = {};
  for (const kind of new Set(sources.flatMap(({ kinds }) => kinds))) {
    const owners = sources.filter(({ kinds }) => kinds.includes(kind));
    for (const limit of DefaultBudget.keyof().options) {
      const value = given[OPTION_OF_LIMIT[limit]] ?? agreedLimit(owners, kind, limit);
      if (value !== undefined) budgets[kind] = { ...budgets[kind], [limit]: value };
    }
  }
  return budgets;
}

function agreedLimit(sources: Source[], kind: string, limit: keyof DefaultBudget): number | undefined {
  const [first, ...rest] = sources.map(({ name, budgets }) => ({ name, value: budgets[kind]?.[limit] }));
  if (!first) return undefined;
  const other = rest.find(({ value }) => value !== first.value);
  if (!other) return first.value;
  const sides = [first, other].map(({ name, value }) => `${name} sets ${value ?? "none"}`).join(", and ");
  throw new BranchmarkError(
    `The default budgets of the ${kind} tasks differ in ${limit}: ${sides}. Choose one with --${OPTION_OF_LIMIT[limit]}.`,
  );
}
