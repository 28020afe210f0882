import { readFileSync } from "node:fs";
import { OPERATORS } from "../../src/languages/java/rewriting/operators/registry.js";
import type { Dual, Operator, OperatorJob } from "../../src/rewriting/contract.js";
import { packageFile } from "../../src/support/package-files.js";
import { Random } from "../../src/support/random.js";

export const fixture = (name: string): string => readFileSync(packageFile("test/fixtures/operators", name), "utf8");

export function operator(name: string): Operator {
  const found = OPERATORS.find((each) => each.name === name);
  if (!found) throw new Error(`There is no operator ${name}.`);
  return found;
}

export function jobFor(dual: Dual, options: Partial<OperatorJob> = {}): OperatorJob {
  return { dual, random: new Random(1), level: 8, observe: async () => undefined, ...options };
}

export async function firstCandidate({ candidates }: Operator, job: OperatorJob): Promise<Dual | undefined> {
  for await (const dual of candidates(job)) return dual;
  return undefined;
}

export async function allCandidates({ candidates }: Operator, job: OperatorJob): Promise<Dual[]> {
  const duals: Dual[] = [];
  for await (const dual of candidates(job)) duals.push(dual);
  return duals;
}
