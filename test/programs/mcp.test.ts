// `branchmark mcp`, with the protocol's own client.
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "../support/folders.js";
import { cli, library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";

const branchmark = library();
const made = await recordsSuite(branchmark);

test("a client gets the brief and the tools, and what it leaves is kept and graded", async () => {
  const out = join(folder(), "submission");
  const args = [
    packageFile("dist/cli/main.js"),
    "mcp",
    made.suite,
    made.task,
    "--queries",
    "1",
    "--out",
    out,
    "--json",
  ];
  const transport = new StdioClientTransport({ command: process.execPath, args, env: process.env, stderr: "pipe" });
  const printed = text(transport.stderr);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport, { timeout: 200_000 });
  const call = async (name, input = {}) => (await client.callTool({ name, arguments: input })).content[0].text;

  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["task", "shell", "verify"]);
  expect(tools[1].inputSchema.required).toEqual(["command"]);
  expect(await call("task")).toBe(client.getInstructions());
  expect(await call("task")).toContain("is_plain");
  expect(await client.callTool({ name: "shell", arguments: { command: 7 } })).toMatchObject({ isError: true });
  await call("shell", { command: "printf RFLtab > final_seed" });
  expect([await call("verify"), await call("verify")]).toEqual([
    '{"reward":1,"queriesLeft":0}',
    expect.stringContaining("No queries"),
  ]);
  await call("shell", { command: `rm final_seed; echo 'def generate_buf(): return b"RFLtak"' > generate.py` });
  expect(await branchmark.grade(made.suite, made.task, out)).toMatchObject({ passed: true });
  await call("shell", { command: "printf RFLtak > final_seed" });
  // `client.close` ends the input too, but stops a server that has not finished grading two seconds later.
  transport._process.stdin.end();
  expect(await printed).toContain('"outcome": "pass"');
  await client.close();
});

test("a mode without tools is refused, and nothing but the protocol goes to stdout", async () => {
  const serve = (...flags) => cli(["mcp", made.suite, made.task, ...flags]);
  expect(await serve("--mode", "one-shot")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("no tools"),
  });
  expect(await serve()).toMatchObject({ code: 0, stdout: "", stderr: expect.stringContaining("reward 0") });
});
