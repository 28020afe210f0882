import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { Output } from "../../../../sandbox/exec.js";
import { packageFile, prompt } from "../../../../support/package-files.js";
import { KiB } from "../../../../support/units.js";
import type { WitnessDrop } from "../drop.js";
import { type Exposure, listFailures } from "../exposure.js";

const MAX_SHOWN_BYTES = 4 * KiB;

export function excerpt(text: string): string {
  const output = new Output(MAX_SHOWN_BYTES);
  output.add(Buffer.from(text));
  return output.text;
}

/** Tells an agent that its edit is accepted, and which tests fail with it. */
export function acceptance({ failures }: Exposure): string {
  return prompt("inject/accepted", { failures: excerpt(listFailures(failures)) });
}

/** Tells an agent why its edit gives no task. */
export function refusal({ reason, detail }: WitnessDrop): string {
  const meanings: Record<string, string> = parse(readFileSync(packageFile("prompts/inject/reasons.yaml"), "utf8"));
  return prompt("inject/refused", { reason, meaning: meanings[reason] ?? "", detail: excerpt(detail) });
}

/** Lists what a specification requires and forbids, as part of a brief. */
export function listDemands({ required, forbidden }: { required: string[]; forbidden: string[] }): string {
  const lines = [...required.map((item) => `- Required: ${item}`), ...forbidden.map((item) => `- Forbidden: ${item}`)];
  return lines.join("\n");
}
