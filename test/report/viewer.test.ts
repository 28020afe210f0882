import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";
import { rowsOf, startBrowser, textOf } from "./browser.js";
import { along, grades, madeUpRun, NAVIGATION, PASS, times } from "./made-up.js";

const branchmark = library();
const open = await startBrowser();
const served = async (run) => (await branchmark.view([run], { port: 0 })).url;
const eventually = (read) => expect.poll(read, { timeout: 60_000 });

const HOSTILE = "<img src=x onerror=alert(1)>&#?/%";
const run = madeUpRun(
  [
    { model: "x/a", results: ["pp", "pc", "cn", "pe"].map(grades), usage: { dollars: 2 } },
    { model: "x/a", mode: "open-loop", results: grades("pnnn"), usage: { dollars: 1 } },
    { agent: HOSTILE, results: grades("ccnn") },
    { agent: "nop", results: grades("nnnn") },
  ],
  { programOf: (index) => (index < 2 ? "lua" : "jq") },
);
const url = await served(run);

test("a browser that lacks the token is shown nothing", async () => {
  const { page, faults, requests } = await open(url);
  expect(await rowsOf(page, "leaderboard")).toHaveLength(4);
  await page.goto(new URL(url).origin);
  expect(await textOf(page, "body")).toBe("Open the whole address that `branchmark view` printed.");
  expect(await page.evaluate(async () => (await fetch("/api/dataset")).status)).toBe(403);
  // The browser logs each refusal in its own time, and logs nothing once the page is closed.
  await page.close();
  for (const expected of [faults, requests]) expected.splice(0);
});

test("a filter changes the figures and the address, and a number leads to its trials", async () => {
  const { page } = await open(url);
  expect((await rowsOf(page, "leaderboard"))[0].slice(0, 6)).toEqual(["builtin", "x/a", "feedback", "8", "1", "62.5%"]);
  await page.locator(".menu", { hasText: "Program" }).click();
  await page.getByLabel("lua").check();
  await page.reload();
  expect((await rowsOf(page, "leaderboard"))[0].slice(3, 6)).toEqual(["4", "0", "75.0%"]);

  await page.locator("#outcomes tr", { hasText: HOSTILE }).getByText("100.0%").click();
  expect((await rowsOf(page, "trials")).map((row) => row.slice(0, 4))).toEqual([
    ["task-0", `${HOSTILE} (feedback)`, "1", "constraint-failure"],
    ["task-1", `${HOSTILE} (feedback)`, "1", "constraint-failure"],
  ]);
  expect(await page.locator("img").count()).toBe(0);
});

test("the grid has each sample, and an error leads to its cause", async () => {
  const { page } = await open(`${url}#/reach/tasks`);
  expect((await rowsOf(page, "grid")).map((row) => row.join(" "))).toEqual([
    "task-2 10 0 0 0",
    "task-3 2! 0 0 0",
    "task-0 22 2 1 0",
    "task-1 21 0 1 0",
  ]);
  await page.getByRole("link", { name: "!" }).click();
  expect(await textOf(page, "#error pre")).toBe("Broken");
});

test("a chart saves as an SVG that stands alone, in dark ink on a dark screen too, and a table as LaTeX", async () => {
  const { page } = await open(url, { colorScheme: "dark" });
  const saved = async (label) => {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.locator("#outcomes").getByRole("button", { name: label }).click(),
    ]);
    return readFileSync(await download.path(), "utf8");
  };
  const svg = await saved("SVG");
  const texts = await page.evaluate((text) => {
    const parsed = new DOMParser().parseFromString(text, "image/svg+xml");
    return [...parsed.querySelectorAll("parsererror, text")].map((node) => node.textContent);
  }, svg);
  expect(texts).toEqual(expect.arrayContaining(["navigation-failure", "62.5", `${HOSTILE} (feedback)`]));
  expect(svg).toMatch(/^<svg [^>]*color="#1b1f24"/);
  expect(svg).not.toContain("href");
  expect(await saved("LaTeX")).toContain("builtin x/a (feedback) & 62.5\\%");
});

test("an HTML file works offline, and each page has its charts and fits a phone", async () => {
  const file = join(folder(), "report.html");
  await branchmark.reportHtml([run], file);
  const { page, requests } = await open(pathToFileURL(file).href, {
    offline: true,
    viewport: { width: 360, height: 640 },
  });
  for (const [name, last] of [
    ["Leaderboard", "#pass-at-k svg"],
    ["Breakdowns", "#gain-from-feedback svg"],
    ["Cost", "#cost svg"],
    ["Tasks", "#grid"],
    ["Trials", "#trials"],
  ]) {
    await page.getByRole("navigation").getByRole("link", { name }).click();
    await page.locator(last).waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(await page.locator("main").innerHTML()).not.toContain("NaN");
  }
  await page.locator("#trials .link").first().click();
  expect(await textOf(page, "p.notice")).toContain("holds no transcript");
  expect(requests).toHaveLength(1);
});

test("offline too, a saturated suite is compared on cost, and the score against tokens is a chart that saves", async () => {
  const costing = (model, tokens, early) => ({
    model,
    results: times(4, along({ 0: NAVIGATION, [tokens / 10]: early, [tokens]: PASS })),
    usage: { inputTokens: tokens },
  });
  const file = join(folder(), "report.html");
  await branchmark.reportHtml(
    [madeUpRun([costing(HOSTILE, 20_000, null), costing("x/terse", 2000, NAVIGATION)])],
    file,
  );
  const { page } = await open(pathToFileURL(file).href, { offline: true, viewport: { width: 360, height: 640 } });
  expect(await textOf(page, "#leaderboard .note")).toContain("The suite is saturated");
  expect((await rowsOf(page, "cost-neighbours"))[0].slice(2, 5)).toEqual(["4", "10.00x", "first is cheaper"]);

  await page.getByRole("navigation").getByRole("link", { name: "Cost" }).click();
  await page.locator("#score-by-turns svg").waitFor();
  expect((await rowsOf(page, "score-by-tokens")).map((row) => row.slice(-4))).toEqual([
    ["unknown", "unknown", "1.000", "1.000"],
    times(4, "1.000"),
  ]);
  expect(await page.locator("main").innerHTML()).not.toContain("NaN");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.locator("#score-by-tokens").getByRole("button", { name: "SVG" }).click(),
  ]);
  const svg = readFileSync(await download.path(), "utf8");
  expect(svg).toContain("Budget of a trial (tokens)");
  expect(svg.match(/aria-label="area"/g)).toHaveLength(2);
  // The line breaks where the score is unknown.
  const lines = [...svg.matchAll(/aria-label="line".*? d="([^"]*)"/g)].map(([, path]) => path.match(/M/g).length);
  expect(lines).toEqual([2, 1]);
});

test("the page follows a run from an empty folder on, and a transcript as it grows", async () => {
  const [live, later] = [folder(), madeUpRun([{ results: grades("pn") }])];
  const { page, requests } = await open(await served(live));
  expect(await textOf(page, "p.notice")).toContain("no trials yet");

  const copy = (path) => cpSync(join(later, path), join(live, path), { recursive: true });
  const second = join("trials/task-1", readdirSync(join(later, "trials/task-1"))[0]);
  const transcript = join(live, second, "transcript.jsonl");
  copy("run.json");
  copy("trials/task-0");
  mkdirSync(join(live, second), { recursive: true });
  writeFileSync(transcript, '{"type":"wait","seconds":3,"reason":"overloaded"}\nrubbish\n{"type":"assistant","te');
  await eventually(async () => (await rowsOf(page, "leaderboard"))[0].slice(2, 6)).toEqual(["1", "0", "1", "100.0%"]);
  expect(requests.filter((request) => request.includes("api/trial"))).toEqual([]);

  await page.locator("#leaderboard td:nth-child(5) a").click();
  await page.locator("#trials .link").click();
  expect(await textOf(page, "#transcript")).toContain("Waited 3 s off the clock: overloaded");
  expect(await textOf(page, ".notice")).toContain("1 damaged line");
  appendFileSync(transcript, 'xt":"Hello"}\n{"type":"from-the-future","size":7}\n');
  await eventually(() => textOf(page, "#transcript")).toMatch(/Hello.*from-the-future.*"size": 7/s);
  copy(second);
  await eventually(() => textOf(page, "h1")).toContain("navigation-failure");
});
