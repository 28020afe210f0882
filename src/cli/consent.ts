import { createInterface } from "node:readline/promises";
import { installCommand } from "../setup/packages.js";

/** On a terminal, asks whether to install `packages`. Elsewhere the answer is `unattended`. */
export async function consent(packages: string[], unattended: boolean): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return unattended;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("no")));
  const question = `Some system packages are missing. This installs them:\n  ${installCommand(packages)}\nRun it? [Y/n] `;
  const answer = await Promise.race([terminal.question(question).catch(() => "no"), closed]);
  terminal.close();
  return /^(y|yes|)$/i.test(answer.trim());
}
