import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorkspace, shellTool } from "../../src/kinds/workspace.js";
import { coverageOf } from "../../src/languages/registry.js";
import { loadTarget } from "../../src/loading/load.js";
import { folder } from "../support/folders.js";
import { library, targetFolder, testContext } from "../support/product.js";
import { recordsSuite } from "../support/records.js";

const branchmark = library();
const context = testContext();
const { suite } = await recordsSuite(branchmark);

async function play(mode, commands) {
  const seen = { outputs: [] };
  const run = async ({ brief, tools }) => {
    Object.assign(seen, { brief, tools: tools.map(({ name }) => name) });
    for (const command of commands) seen.outputs.push(await tools[0].call({ command }, context.signal));
    return "finished";
  };
  const out = join(folder(), "run");
  await branchmark.run({ suite, agents: [{ name: "player", run }], modes: [mode], out });
  const { rows } = await branchmark.report([out]);
  return { ...seen, rows };
}

test("the agent can run a harness on its input, and the trial records the mode", async () => {
  const { brief, tools, outputs, rows } = await play("with-program", [
    "program/run seeds/number && ls",
    "printf 'RFLt!k' > final_seed; program/run final_seed",
    "program/run absent",
  ]);
  expect(brief).toContain("`program/run FILE`");
  expect(tools).toEqual(["shell", "verify"]);
  expect(outputs[0]).toMatch(/^TASK.md\nprogram\nseeds\nsrc\n.*code 0/);
  expect(outputs[1]).toMatch(/SIGABRT|134/);
  expect(outputs[2]).toContain("Usage: program/run FILE");
  expect(rows).toMatchObject([{ mode: "with-program", passRate: 1 }]);
});

test("the default mode has no program", async () => {
  const { brief, outputs } = await play("feedback", ["ls"]);
  expect(brief).toContain("There is no build of the program");
  expect(outputs[0]).not.toContain("program");
});

const ECHO = `#include <stdio.h>
int main(int argc, char **argv) {
  FILE *input = argc > 2 ? fopen(argv[2] + 5, "r") : stdin;
  printf("%s: %c\\n", argv[1], fgetc(input));
}`;

test.each([
  ["a file in an argument", ["tool", "it's $HOME", "--in=@@"]],
  ["its standard input", ["tool", "it's $HOME"]],
])("a command that reads %s gets its arguments as they are written", async (_, command) => {
  const manifest = { build: "$CC $CFLAGS tool.c -o $OUT/tool", harness: undefined, command };
  const target = await loadTarget(context, targetFolder({ "tool.c": ECHO }, manifest));
  const workspace = await createWorkspace(folder(), { program: await coverageOf(target).programFolder(context) });
  const shell = shellTool(context, workspace);
  const output = await shell.call({ command: "printf x > '-an input'; program/run '-an input'" }, context.signal);
  await shell.close();
  expect(output).toContain("it's $HOME: x\n");
});
