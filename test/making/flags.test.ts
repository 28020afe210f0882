import { Command } from "commander";
import { describe, expect, test } from "vitest";
import { addKindFlags, MADE_KINDS } from "../../src/cli/make-flags.js";
import { kindNamed } from "../../src/kinds/registry.js";

function commandFor(kinds) {
  const command = new Command("make").configureHelp({ helpWidth: 1000 });
  addKindFlags(command, kinds);
  return command;
}

test.each(MADE_KINDS)("$name takes each flag that it declares, with the count that its help gives", (kind) => {
  const { options } = kindNamed(kind.name).make;
  expect(options.parse({ seed: 1 })).toMatchObject({ count: kind.defaultCount, seed: 1 });
  const flags = [...kind.flags, ...(kind.injector?.flags ?? [])];
  const names = flags.map(({ syntax }) => new Command().createOption(syntax).attributeName());
  const { error } = options.safeParse(Object.fromEntries([...names, "unknown"].map((name) => [name, undefined])));
  expect(error.issues).toMatchObject([{ code: "unrecognized_keys", keys: ["unknown"] }]);
});

describe("a new kind", () => {
  const flags = [
    { syntax: "--time <duration>", help: "for each proof" },
    { syntax: "--lemmas <numbers>", help: "only these", value: "numbers" },
  ];
  const prove = { name: "prove", takesEarlierInputs: false, defaultCount: 7, flags };

  test("has its own flags under its own heading, and its share of the general ones", () => {
    const command = commandFor([...MADE_KINDS, prove]);
    const help = command.helpInformation();
    expect(help).toMatch(/--count <n> .*hunt: 1, prove: 7\)\n +--time <duration> .*; prove: for each proof\n/);
    expect(help).toMatch(/Options for prove:\n +--lemmas <numbers> +only these\n$/);
    command.parse(["--lemmas", "1,2", "--lemmas", "3", "--time", "5s"], { from: "user" });
    expect(command.opts()).toEqual({ lemmas: [1, 2, 3], time: "5s" });
  });

  test("cannot read another kind's flag in another way", () => {
    const clashing = { ...prove, flags: [{ syntax: "--time <duration>", help: "seconds", value: "number" }] };
    expect(() => commandFor([...MADE_KINDS, clashing])).toThrow("reach and prove give --time different values.");
  });
});
