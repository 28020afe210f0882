// Builds the flags of `make` from what each kind declares.
import type { Command } from "commander";
import type { MakeCommandLine, MakeFlag } from "../core/kind.js";
import { KINDS } from "../kinds/registry.js";
import { groupBy } from "../support/collections.js";
import { listed, number, numbers, repeated } from "./option-values.js";

interface MadeKind extends MakeCommandLine {
  name: string;
  takesEarlierInputs: boolean;
}

/** The kinds that `make` offers. */
export const MADE_KINDS: MadeKind[] = KINDS.flatMap(({ name, make, inputsOf }) =>
  make.commandLine ? [{ name, takesEarlierInputs: inputsOf !== undefined, ...make.commandLine }] : [],
);

/** The help starts with the flags that are used most. The others follow in the order of their declaration. */
const SHOWN_FIRST = ["--count", "--time", "--seed", "--jobs", "--easy", "--exclude", "--after"];

const nameOf = ({ syntax }: MakeFlag): string => syntax.replace(/ .*/, "");

export function addFlag(command: Command, { syntax, help, value }: MakeFlag): void {
  if (value === "number") command.option(syntax, help, number);
  else if (value === "numbers") command.option(syntax, help, numbers);
  else if (value === "list") command.option(syntax, help, listed);
  else if (value === "repeated") command.option(syntax, help, repeated);
  else command.option(syntax, help);
}

/** A flag that several kinds declare goes among the general ones. Every other goes under its kind's heading. */
export function addKindFlags(command: Command, kinds: MadeKind[]): void {
  const declared = kinds.flatMap(({ name, flags }) => flags.map((flag) => ({ kind: name, flag })));
  const byName = [...groupBy(declared, ({ flag }) => nameOf(flag)).values()];
  const shared = byName.filter((declarations) => declarations.length > 1).map(mergeFlags);
  const position = (flag: MakeFlag): number =>
    SHOWN_FIRST.includes(nameOf(flag)) ? SHOWN_FIRST.indexOf(nameOf(flag)) : SHOWN_FIRST.length;
  const general = [...commonFlags(kinds), ...shared].sort((a, b) => position(a) - position(b));
  for (const flag of general) addFlag(command, flag);

  const sharedNames = new Set(shared.map(nameOf));
  for (const { name, flags } of kinds) {
    command.optionsGroup(`Options for ${name}:`);
    for (const flag of flags.filter((own) => !sharedNames.has(nameOf(own)))) addFlag(command, flag);
  }
}

/** The flags that no kind has to declare. */
function commonFlags(kinds: MadeKind[]): MakeFlag[] {
  const counts = kinds.map(({ name, defaultCount }) => `${name}: ${defaultCount}`).join(", ");
  const withInputs = kinds.filter((kind) => kind.takesEarlierInputs).map(({ name }) => name);
  return [
    { syntax: "--count <n>", help: `tasks for each target (${counts})`, value: "number" },
    { syntax: "--seed <n>", help: "for all random choices (default: 0)", value: "number" },
    { syntax: "--jobs <n>", help: "units of work at a time (default: one for each core)", value: "number" },
    {
      syntax: "--exclude <suite>",
      help: "share no function or bug with its tasks; it can be repeated",
      value: "repeated",
    },
    {
      syntax: "--after <run>",
      help: `${withInputs.join(", ")}: go on from the inputs that its agents handed in; it can be repeated`,
      value: "repeated",
    },
  ];
}

interface Declaration {
  kind: string;
  flag: MakeFlag;
}

/** Gives one flag whose help says what it means to each kind, as in "reach, arena: this; witness: that". */
function mergeFlags(declarations: [Declaration, ...Declaration[]]): MakeFlag {
  const [first] = declarations;
  const clash = declarations.find(({ flag }) => flag.syntax !== first.flag.syntax || flag.value !== first.flag.value);
  if (clash) throw new Error(`${first.kind} and ${clash.kind} give ${nameOf(first.flag)} different values.`);
  const byHelp = [...groupBy(declarations, ({ flag }) => flag.help)];
  const meanings = byHelp.map(([help, alike]) => `${alike.map(({ kind }) => kind).join(", ")}: ${help}`);
  return { ...first.flag, help: meanings.join("; ") };
}
