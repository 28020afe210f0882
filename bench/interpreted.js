import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { installDependencies } from "../dist/languages/interpreted/dependencies.js";
import { NODE_ENV, nodeMount } from "../dist/languages/javascript/interpreter.js";
import { npm } from "../dist/languages/javascript/npm.js";
import { systemPython } from "../dist/languages/python/environment/pythons.js";
import { pipFor } from "../dist/languages/python/pip.js";
import { exec } from "../dist/sandbox/exec.js";
import { lastLines } from "../dist/support/text.js";
import { GiB } from "../dist/support/units.js";

/** Runs the project's own command in the sandbox, with none of Branchmark's runtime. */
export async function interpretedTest(context, target, dir, command) {
  const python = basename(realpathSync("/usr/bin/python3"));
  const packages = target.language === "python" ? `/user/lib/${python}/site-packages` : "/node_modules";
  const manager = target.language === "python" ? pipFor(systemPython()) : npm;
  const result = await exec(context.sandbox, {
    argv: ["sh", "-c", command.replace(/^npx /, "/node_modules/.bin/")],
    root: "agent",
    mounts: [
      { host: dir, path: "/project" },
      { host: await installDependencies(context, manager, target), path: packages },
      await nodeMount(context),
    ],
    cwd: "/project",
    env: { ...NODE_ENV, PYTHONUSERBASE: "/user" },
    limits: { wallSeconds: 600, memoryBytes: 4 * GiB, sparseMemory: true, processes: 512, fileBytes: GiB },
  });
  if (result.ended === "exited" && result.code <= 1) return result.code === 0 ? "passed" : "failed";
  throw new Error(`${command} gave no verdict:\n${lastLines(result.stdout.text + result.stderr.text, 30)}`);
}
