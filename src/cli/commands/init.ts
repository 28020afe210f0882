import type { Command } from "commander";
import type { Branchmark } from "../../branchmark.js";
import { MANIFEST_LANGUAGES } from "../../languages/registry.js";
import { describeSkipped, type InitOptions, type InitResult } from "../../loading/init.js";
import { BranchmarkError, Interrupted, UsageError } from "../../support/errors.js";
import { shellQuote } from "../../support/text.js";
import { alternatives } from "../../targets/manifest.js";
import { perform, type Result } from "../perform.js";

const LANGUAGE_NAMES = alternatives(MANIFEST_LANGUAGES.map(({ name }) => name));

export function addInit(program: Command): void {
  program
    .command("init")
    .description("write a target.yaml for your own project, or for a folder of OSS-Fuzz")
    .argument("<dir...>", "the project's folder, or several")
    .option("--language <name>", `${LANGUAGE_NAMES} (default: recognised from its files)`)
    .option(
      "--source <[name=]dir>",
      "for OSS-Fuzz: use this folder in place of the project's clone, or of the clone NAME (repeatable)",
      (value: string, earlier: string[] = []) => [...earlier, value],
    )
    .action(([dir = "", ...others]: string[], options: InitOptions, command: Command) =>
      perform(command, async (branchmark) => {
        if (others.length > 0) return initEach(branchmark, [dir, ...others], options);
        const result = await branchmark.init(dir, options);
        return { json: result, text: describe(dir, result) };
      }),
    );
}

function describe(dir: string, result: InitResult): string {
  const lines = [
    `Wrote ${result.path} (${result.language}, build system: ${result.buildSystem}).`,
    ...(result.notFollowed ?? []).map(describeSkipped),
    ...result.todo.map((step) => `To do: ${step}`),
  ];
  // Whether the target loads is not known yet, and finding out can take minutes.
  if (result.todo.length === 0) lines.push(`Next: branchmark doctor ${shellQuote(dir)}`);
  return lines.join("\n");
}

/** A folder that fails is named, and the rest go on. */
async function initEach(branchmark: Branchmark, dirs: string[], options: InitOptions): Promise<Result> {
  if (options.source) throw new UsageError("--source is for one folder at a time.");
  const written: InitResult[] = [];
  const skipped: { what: string; reason: string }[] = [];
  const texts: string[] = [];
  for (const dir of dirs) {
    try {
      const result = await branchmark.init(dir, options);
      written.push(result);
      texts.push(describe(dir, result));
    } catch (error) {
      if (!(error instanceof BranchmarkError) || error instanceof Interrupted) throw error;
      skipped.push({ what: dir, reason: error.message });
    }
  }
  const failures = skipped.map(({ what, reason }) => `Skipped ${what}: ${reason}`);
  return { json: { written, skipped }, text: [...texts, ...failures].join("\n"), failed: skipped.length > 0 };
}
