import { type Command, Option } from "commander";
import type { Branchmark } from "../branchmark.js";
import type { Converter } from "../formats/contract.js";
import type { Conversion } from "../formats/convert.js";
import { NothingConverted } from "../formats/output.js";
import { choose } from "../support/errors.js";
import { plural, printable } from "../support/text.js";
import { condition, listed, number, repeated } from "./option-values.js";
import { perform } from "./perform.js";

const PARSERS = { number, list: listed, repeated, condition };

/** Gives `parent` a command for each format, with that format's own options. */
export function addFormats(
  parent: Command,
  converters: readonly Converter[],
  convert: (branchmark: Branchmark, request: object) => Promise<Conversion>,
): void {
  parent.usage("<format> <path> --out <path> [options]").commandsGroup("Formats:").helpCommand(false);
  parent.on("command:*", ([name]: [string]) => choose("format", name, converters));
  for (const { name, description, paths, unit, flags } of converters) {
    const command = parent.command(name).description(description);
    command.argument("<path>", paths.from).requiredOption("--out <path>", paths.out);
    for (const flag of flags) {
      const option = new Option(flag.usage, flag.description);
      command.addOption(flag.value ? option.argParser(PARSERS[flag.value] as (text: string) => unknown) : option);
    }
    command.action((from: string, options: { out: string }) =>
      perform(command, async (branchmark) => {
        const result = await convert(branchmark, { ...options, format: name, from }).catch((error: unknown) => {
          // A program that reads the JSON needs the reasons most when nothing was converted.
          if (error instanceof NothingConverted && command.optsWithGlobals().json) {
            const empty: Conversion = { format: name, out: options.out, ids: [], skipped: error.skipped, notes: [] };
            console.log(printable(JSON.stringify(empty, null, 2)));
          }
          throw error;
        });
        const { out, ids, skipped, notes } = result;
        const left = skipped.length > 0 ? `, and left out ${skipped.length}` : "";
        const lines = [
          ...skipped.map(({ what, reason }) => `Left out ${what}: ${reason}`),
          `Wrote ${plural(ids.length, unit)} to ${out}${left}.`,
          ...notes,
        ];
        return { json: result, text: lines.join("\n") };
      }),
    );
  }
}
