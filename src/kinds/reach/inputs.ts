import type { Files } from "../../core/task.js";
import { generate, SCRIPT_SEEDS } from "./script.js";
import { INPUT_FILE, SCRIPT_FILE } from "./submission.js";
import type { LoadedReachTask } from "./task.js";

/** The submitted input, or what the submitted script makes from each of its seeds. */
export async function inputsOf({ context, target }: LoadedReachTask, files: Files): Promise<Uint8Array[]> {
  const input = files.get(INPUT_FILE);
  if (input) return [input];
  const script = files.get(SCRIPT_FILE);
  if (!script) return [];

  const inputs: Uint8Array[] = [];
  for (const seed of SCRIPT_SEEDS) {
    const generated = await generate(context, target, script, seed, context.signal);
    if ("input" in generated) inputs.push(generated.input);
  }
  return inputs;
}
