import { shellQuote } from "../../support/text.js";
import type { NativeTarget } from "./definition.js";

/** Where our runtime puts each input for a plain command. */
const INPUT_PATH = "/tmp/input";

/** A target's command line in a sandbox that has its build at `/out`. */
export function invocation({ entry }: NativeTarget, inputPath: string = INPUT_PATH): string[] {
  const args = entry.type === "command" ? entry.args.map((arg) => arg.replaceAll("@@", inputPath)) : [];
  return [`/out/${entry.program}`, ...args];
}

/** As in AFL, a command without `@@` reads its standard input. */
export function readsStdin({ entry }: NativeTarget): boolean {
  return entry.type === "command" && !entry.args.some((arg) => arg.includes("@@"));
}

/** Tells an agent, in its brief, how an input reaches the program. One process runs it `repeats` times. */
export function describeInvocation(target: NativeTarget, repeats = 1): string {
  if (target.entry.type === "harness") {
    const times = repeats === 1 ? "once" : `${repeats} times`;
    const cut = target.maxLength ? ` A longer one is cut to its first ${target.maxLength} bytes.` : "";
    return `The input is passed ${times} to \`LLVMFuzzerTestOneInput\`, in a fresh process.${cut}`;
  }
  const command = invocation(target).map(shellQuote).join(" ");
  const where = readsStdin(target) ? "on its standard input" : "in that file";
  return `The program runs as \`${command}\`, with the input ${where}.`;
}
