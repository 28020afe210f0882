import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { runOnHost } from "../dist/support/host-command.js";
import { lastLines } from "../dist/support/text.js";

const reportsIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((path) => /surefire-reports\/TEST-.*\.xml$/.test(path))
    .map((path) => join(dir, path));

/** Runs a project's own Maven command, unconfined. Surefire's reports say "passed" or "failed"; all else is an error. */
export async function mavenTest(dir, command) {
  const { code, stdout } = await runOnHost(["sh", "-c", `${command} --batch-mode --quiet`], { cwd: dir });
  const reports = reportsIn(dir).map((path) => {
    const xml = readFileSync(path, "utf8");
    rmSync(path);
    return xml;
  });
  const failed = reports.some((xml) => /<(failure|error)[ >]/.test(xml));
  const ranTests = reports.some((xml) => xml.includes("<testcase"));
  const codeAgrees = failed === (code !== 0);
  if (ranTests && codeAgrees) return failed ? "failed" : "passed";
  throw new Error(`${command} gave no verdict:\n${lastLines(stdout, 30)}`);
}
