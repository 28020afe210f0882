import { readFile } from "node:fs/promises";
import type { Context } from "../../../core/context.js";
import { packageFile } from "../../../support/package-files.js";
import { shellQuote } from "../../../support/text.js";
import { MAX_INPUT_BYTES } from "../../../targets/inputs.js";
import { buildTarget } from "../build/build.js";
import { runnableFolder } from "../build/runnable.js";
import { COVERAGE } from "../build/variants.js";
import type { NativeTarget } from "../definition.js";
import { invocation, readsStdin } from "../invocation.js";

/** The agent gets the build that grades it, so the target is not built again. */
export async function programFolder(context: Context, target: NativeTarget): Promise<string> {
  const { out } = await buildTarget(context, target, COVERAGE);
  const template = await readFile(packageFile("runtime/shell/program.sh"), "utf8");
  const script = template
    .replace("@MOST_BYTES@", String(target.maxLength ?? MAX_INPUT_BYTES))
    .replace("@COMMAND@", () => commandFor(target));
  return runnableFolder(context, target, out, { name: "run", script });
}

/** The command line, for a script that has the input's path in `$input`. */
function commandFor(target: NativeTarget): string {
  const input = '"$input"';
  const words = invocation(target, "@@").map((word) => word.split("@@").map(shellQuote).join(input));
  if (target.entry.type === "harness") return [...words, input].join(" ");
  return `${words.join(" ")} < ${readsStdin(target) ? input : "/dev/null"}`;
}
