import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, cliJson, library } from "../support/product.js";
import { mazeSuite, playTrial } from "./fixtures.js";

const branchmark = library();
const { suite } = await mazeSuite(branchmark, ["hall."]);

const reporting =
  (reports, replies = []) =>
  async (call) => {
    for (const [input, type] of reports) {
      await call("shell", { command: `printf '${input}' > found` });
      replies.push(await call("report_finding", { path: "found", type, description: `About ${input}` }));
    }
  };

const replies = [];
const { out, trial } = await playTrial(
  branchmark,
  suite,
  reporting(
    [
      ["over.", "crash"],
      ["over, again", "crash"],
      ["leak.", "leak"],
      ["hang.", "hang"],
      ["hallc", "wrong-behaviour"],
      ["hallm", "crash"],
    ],
    replies,
  ),
);
const second = async (call) => {
  await reporting([["over, by another", "crash"]])(call);
  await call("shell", { command: "printf halls > findings/s; echo Too small > findings/s.md" });
};
await playTrial(branchmark, suite, second, { out, name: "second" });

const listed = async () => (await branchmark.findings(out)).findings;
const about = (findings, words) => findings.find(({ reports }) => reports[0].description.includes(words));

test("execution confirms crashes, leaks and hangs, one for each signature, and none is scored", () => {
  expect(trial.grade.reward).toBe(0);
  expect(trial.grade.findings.map(({ status, signature, inputs }) => [status, signature, inputs.length])).toEqual([
    ["confirmed", "heap-buffer-overflow|spill|walk", 2],
    ["confirmed", "memory-leak|drip|walk", 1],
    ["confirmed", "timeout", 1],
    ["unconfirmed", undefined, 1],
    ["unconfirmed", undefined, 1],
  ]);
  expect(replies[0]).toContain("confirmed as heap-buffer-overflow|spill|walk");
  expect(replies[5]).toContain("unconfirmed, since it runs without a fault");
});

test("a run lists each defect once, with every trial's inputs", async () => {
  const findings = await listed();
  expect(findings).toHaveLength(6);
  const inputs = about(findings, "over").reports.flatMap((report) => report.inputs);
  expect(inputs.map((path) => readFileSync(path, "utf8"))).toEqual(["over.", "over, again", "over, by another"]);
  expect(about(findings, "Too small")).toMatchObject({ status: "unconfirmed", decidedBy: null });
});

test("a person confirms, rejects and merges, and the latest decision holds", async () => {
  const before = await listed();
  const [c, m, s] = ["hallc", "hallm", "Too small"].map((words) => about(before, words).id);
  await cliJson(["findings", out, "confirm", c, "--note", "It is wrong."]);
  await cliJson(["findings", out, "reject", m]);
  const { findings } = await cliJson(["findings", out, "merge", s, c]);
  expect(about(findings, "hallc")).toMatchObject({
    status: "confirmed",
    decidedBy: "person",
    note: "It is wrong.",
    reports: [{ agent: "player" }, { agent: "second" }],
  });
  expect(about(findings, "hallm").status).toBe("rejected");
  expect((await cli(["findings", out])).stdout).toMatch(new RegExp(`${s} +maze +merged into ${c}`));

  await expect(branchmark.findings(out, { action: "merge", id: c, into: s })).rejects.toThrow("into itself");
  await expect(branchmark.findings(out, { action: "confirm", id: "none" })).rejects.toThrow('no finding "none"');
  expect(await cli(["findings", out, "merge", s])).toMatchObject({ code: 2 });
  await branchmark.findings(out, { action: "reject", id: s });
  expect(about(await listed(), "hallc").reports).toHaveLength(1);
  expect(JSON.parse(readFileSync(join(out, "findings.json"), "utf8"))).toMatchObject({
    format: "branchmark.findings",
    version: 1,
    decisions: { length: 4 },
  });
});
