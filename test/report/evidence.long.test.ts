// From the leaderboard to a trial of each kind. The model is a script on loopback; all else is real.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { mazeSuite, playTrial } from "../arena/fixtures.js";
import { CALLERS, knownBugsTarget } from "../crash/targets.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { startMockModel } from "../support/mock-model.js";
import { cli, cliJson, library } from "../support/product.js";
import { REFERENCE, recordsSuite } from "../support/records.js";
import { witnessSuite } from "../support/stock.js";
import { rowsOf, startBrowser, textOf } from "./browser.js";

useSharedMavenRepository();
const branchmark = library();
const open = await startBrowser();

async function follow(url, agent) {
  const { page } = await open(url);
  await page.locator("#leaderboard tr", { hasText: agent }).locator(".number a").first().click();
  await page.locator("#trials .link").click();
  await page.locator("#transcript").waitFor();
  await page.getByText("Gathering").waitFor({ state: "detached" });
  expect(await page.locator(".notice").allInnerTexts()).toEqual([]);
  return { page, exhibit: (title) => page.locator(".exhibit", { has: page.getByRole("heading", { name: title }) }) };
}
const served = async (run) => (await branchmark.view([run], { port: 0 })).url;

describe("reach", async () => {
  const { suite } = await recordsSuite(branchmark);
  const run = join(folder(), "run");
  const MARKUP = "</script><img src=x onerror=alert(1)>\u001b[2J";
  const write = (bytes) => ({ tool: "shell", input: { command: `printf '${bytes}' > final_seed` } });
  const ask = { tool: "verify", input: {} };
  const mock = await startMockModel([write("no"), ask, write("RFLtab\\000\\377"), ask, { text: MARKUP }]);
  const args = ["run", suite, "--agent", "builtin,oracle", "--model", "openai/scripted", "--out", run];
  await cliJson(args, { env: mock.env }).finally(mock.stop);

  test("shows the path taken, the branch in its source, the input, the rewards and the transcript", async () => {
    const { page, exhibit } = await follow(await served(run), "builtin");
    expect(await textOf(page, "h1")).toContain("constraint-failure");
    expect(await textOf(page, "mark")).toBe("is_plain(body, size)");
    expect(await exhibit("The target branch").innerText()).toContain("Wanted: false. Taken: true.");
    expect(await page.locator(".path .done").allInnerTexts()).toContainEqual(expect.stringContaining("read_text"));
    expect(await page.locator(".path .missed").allInnerTexts()).toEqual([expect.stringContaining("It goes false")]);
    expect(await textOf(page, ".hex")).toMatch(/^00000000 +52 46 4c 74 61 62 00 ff +RFLtab\.\.$/);
    expect(await page.locator("#rewards circle").count()).toBe(2);
    expect(await page.locator("[data-type=query]").last().innerText()).toContain("reward 1");
    expect(await textOf(page, "[data-type=tool-call] pre")).toBe("printf 'no' > final_seed");
    expect(await textOf(page, "[data-type=assistant] pre")).toBe(MARKUP.replace("\u001b", "\\u001b"));
    expect(await page.locator("img").count()).toBe(0);

    await page.reload();
    expect(await textOf(page, "mark")).toBe("is_plain(body, size)");
  });

  test("keeps the answers out of an HTML file, unless they are asked for", async () => {
    const [shared, whole] = [join(folder(), "shared.html"), join(folder(), "whole.html")];
    await branchmark.reportHtml([run], shared);
    expect((await cli(["report", run, "--html", whole, "--answers"])).stderr).toContain("with the answers");
    for (const secret of [btoa(REFERENCE), "is_plain", "read_text", "final_seed"]) {
      expect(readFileSync(shared, "utf8")).not.toContain(secret);
      expect(readFileSync(whole, "utf8")).toContain(secret);
    }
    for (const file of [shared, whole]) expect(readFileSync(file, "utf8")).not.toContain(process.env.HOME);

    const { page } = await follow(pathToFileURL(whole).href, "builtin");
    expect(await textOf(page, "mark")).toBe("is_plain(body, size)");
    expect(await textOf(page, "[data-type=assistant] pre")).toContain("</script>");
  });
});

test("arena shows what was added to the baseline's coverage", async () => {
  const { suite } = await mazeSuite(branchmark, ["hall."]);
  const { out, trial } = await playTrial(branchmark, suite, async (call) => {
    await call("shell", { command: "printf hallc > inputs/c" });
    await call("add_inputs");
  });
  const { page, exhibit } = await follow(await served(out), "player");
  const { baseline, final } = trial.grade;
  expect(final.lines.covered).toBeGreaterThan(baseline.lines.covered);
  expect(await exhibit("Coverage").locator("tr", { hasText: "lines" }).innerText()).toMatch(
    new RegExp(`${baseline.lines.covered} of .*${final.lines.covered} of `, "s"),
  );
  expect(await exhibit("The submission").innerText()).toContain("hallc");
  await page.getByRole("link", { name: "arena" }).last().click();
  expect((await rowsOf(page, "reward-over-time"))[0].at(-1)).toBe(trial.grade.reward.toFixed(3));
  await page.locator("#reward-over-time svg").waitFor();
});

test("crash shows the stack", async () => {
  const suite = join(folder(), "suite");
  await branchmark.make({ kind: "crash", targets: [knownBugsTarget()], out: suite, from: ["given"] });
  const { out } = await playTrial(branchmark, suite, async (call, { workspace }) => {
    writeFileSync(join(workspace.dir, "input"), CALLERS[0]);
    await call("run_poc_on_harness", { path: "input" });
  });
  const { exhibit } = await follow(await served(out), "player");
  expect(await exhibit("Verdict").innerText()).toContain("heap-buffer-overflow|store|fill|fill_left");
  expect(await exhibit("The crash stack").locator("pre").innerText()).toMatch(/#0 .*store .*faulty\.c:\d+/);
});

test("witness shows the test, its failure and the bug", async () => {
  const { suite } = await witnessSuite(branchmark, { bugType: ["guard-inversion"], depth: [0], count: 1 });
  const run = join(folder(), "run");
  await branchmark.run({ suite, agents: ["oracle"], out: run });
  const { page, exhibit } = await follow(await served(run), "oracle");
  expect(await textOf(page, ".figures")).toMatch(/Bug type\s+guard-inversion/);
  expect(await exhibit("The submission").innerText()).toMatch(/test\/stock\/\w+Test\.java/);
  expect(await exhibit("The submission").innerText()).toContain("@Test");
  expect(await exhibit("The failure on the buggy code").locator("pre").innerText()).toMatch(
    /(Error|Exception).*stock\./s,
  );
  expect(await exhibit("The bug and its fix").locator(".ran").first().innerText()).toMatch(/^\+.*if/);
});
