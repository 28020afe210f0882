import { cpSync, existsSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runsAsRoot } from "../../src/sandbox/bubblewrap-arguments.js";
import { removeTree } from "../../src/support/files.js";
import { runOnHost } from "../../src/support/host-command.js";
import { packageFile } from "../../src/support/package-files.js";

const USER = "65534";
const SOURCES = [
  "package.json",
  "vitest.config.ts",
  "runtime/shell",
  "src/sandbox",
  "src/support",
  "test/sandbox",
  "test/support",
];

/** The installed folders of a package and of all that it depends on. */
function withDependencies(name, found = new Set()) {
  const path = join("node_modules", name);
  if (found.has(path) || !existsSync(packageFile(path))) return found;
  found.add(path);
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync(packageFile(path, "package.json"), "utf8"));
  for (const next of Object.keys({ ...dependencies, ...optionalDependencies })) withDependencies(next, found);
  return found;
}

// The sandbox is set up in one way for root and in another for everyone else, who may not be able to read the checkout.
test.runIf(runsAsRoot())("bubblewrap also conforms for an ordinary user", async () => {
  const dir = mkdtempSync(join(tmpdir(), "branchmark-user-"));
  onTestFinished(() => removeTree(dir));
  for (const path of [
    ...SOURCES,
    ...["vitest", "zod", "@exodus/bytes"].flatMap((name) => [...withDependencies(name)]),
  ]) {
    cpSync(packageFile(path), join(dir, path), { recursive: true, dereference: true });
  }
  cpSync(process.execPath, join(dir, "node"));
  await runOnHost(["chown", "-R", `${USER}:${USER}`, dir]);

  const asUser = ["setpriv", "--reuid", USER, "--regid", USER, "--clear-groups"];
  const { code, stdout, stderr } = await runOnHost(
    [...asUser, "./node", "node_modules/vitest/vitest.mjs", "run", "test/sandbox/bubblewrap.test.ts"],
    { cwd: dir, env: { PATH: process.env.PATH, HOME: dir, TMPDIR: dir, NO_COLOR: "1" } },
  );
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/Tests +\d+ passed/);
});
