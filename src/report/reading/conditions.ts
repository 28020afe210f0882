import type { ContestantRecord } from "../../runs/store.js";
import { groupBy } from "../../support/collections.js";
import type { Entry } from "../dataset.js";

/** The conditions that a contestant's trials ran under. They stay out of the dataset, since an endpoint can be private. */
export type Conditions = Pick<ContestantRecord, "budget" | "settings" | "versions">;

export interface EntryWithConditions {
  entry: Entry;
  conditions: Conditions;
}

const MAX_NAMES = 3;
const NOT_SET = "not set";

/**
 * For each setting, a function that says which contestants should agree on it: those for which it returns the same
 * value, other than null. On any other setting, only contestants with the same agent should agree.
 */
const SCOPES = new Map<string, (entry: Entry) => string | null>([
  ["taskPrompts", () => "all"],
  ["temperature", ({ model }) => model && "all"],
  ["maxOutput", ({ model }) => model && "all"],
  ["endpoint", ({ model }) => model],
  ["contextWindow", ({ model }) => model],
  ["price", ({ model }) => model],
]);

function listed(names: string[]): string {
  const shown = names.slice(0, MAX_NAMES).join(", ");
  return names.length > MAX_NAMES ? `${shown} and ${names.length - MAX_NAMES} more` : shown;
}

/**
 * Says who has which value of `what`, or nothing where all agree.
 * A contestant has several values if they changed during its run.
 */
function difference(
  what: string,
  entries: EntryWithConditions[],
  valuesOf: (conditions: Conditions) => string[],
  isSecret = false,
): string[] {
  const uses = entries.flatMap(({ entry, conditions }) =>
    [...new Set(valuesOf(conditions))].map((value) => ({ value, name: entry.name })),
  );
  const sides = [...groupBy(uses, ({ value }) => value)].map(([value, users], index) => {
    const shown = isSecret && value !== NOT_SET ? `address ${index + 1}` : value;
    return `${shown} for ${listed(users.map(({ name }) => name))}`;
  });
  return sides.length > 1 ? [`${what}: ${sides.join("; ")}`] : [];
}

function settingDifferences(key: string, entries: EntryWithConditions[]): string[] {
  const scopeOf = SCOPES.get(key) ?? (({ agent }: Entry) => agent);
  const valuesOf = ({ settings }: Conditions): string[] => [settings[key] ?? NOT_SET];
  const byScope = groupBy(entries, ({ entry }) => scopeOf(entry));
  byScope.delete(null);
  return [...byScope.values()].flatMap((peers) =>
    difference(`the setting ${key}`, peers, valuesOf, key === "endpoint"),
  );
}

/** A warning for each thing, other than what names a contestant, in which the ranked trials differ. */
export function unequalConditions(kind: string, all: EntryWithConditions[]): string[] {
  const ran = all.filter(({ entry }) => entry.trials.length > 0);
  // A baseline reads no prompt, and is given a budget of its own.
  const agents = ran.filter(({ entry }) => !entry.baseline);
  const keysOf = (of: (conditions: Conditions) => object[]): string[] => [
    ...new Set(ran.flatMap(({ conditions }) => of(conditions).flatMap((part) => Object.keys(part)))),
  ];
  const versions = keysOf((conditions) => conditions.versions).flatMap((key) =>
    difference(`the version of ${key}`, ran, (conditions) => conditions.versions.flatMap((set) => set[key] ?? [])),
  );
  const budgets = keysOf(({ budget }) => [budget]).flatMap((key) =>
    difference(`the budget in ${key}`, agents, ({ budget }) => [String(budget[key as keyof typeof budget] ?? NOT_SET)]),
  );
  const settings = keysOf((conditions) => [conditions.settings]).flatMap((key) => settingDifferences(key, agents));
  return [...versions, ...budgets, ...settings].map((it) => `The ${kind} trials differ in ${it}.`);
}
