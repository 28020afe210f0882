import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { activity } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import type { Task } from "../../core/task.js";
import { languageOf } from "../../languages/registry.js";
import { Suite } from "../../suites/suite.js";
import { removeTree, unlessMissing, writeReadable } from "../../support/files.js";
import { plural } from "../../support/text.js";
import { Count, Duration, ImageName } from "../../support/validation.js";
import { converter, type Skipped } from "../contract.js";
import { refuseKeysIn } from "../keys.js";
import { chooseModes } from "../modes.js";
import { createFolder, nothing } from "../output.js";
import { Archives } from "./archives.js";
import { type Plan, writeTask } from "./write-task.js";

const LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?";
const Host = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    new RegExp(`^(\\*\\.(?![\\d.]+$))?${LABEL}(\\.${LABEL})*$`),
    "expected a host's name, without a scheme, port or path",
  );

export const harborExport = converter({
  name: "harbor",
  description: "a suite's tasks as self-contained Harbor tasks",
  paths: { from: "a suite", out: "a new folder, with a folder for each task" },
  unit: "task",
  flags: [
    { usage: "--task <ids>", description: "only these tasks", value: "list" },
    { usage: "--mode <names>", description: "one mode for each kind, where not its default", value: "list" },
    { usage: "--time <duration>", description: "the agent's time, where not the suite's own" },
    { usage: "--queries <n>", description: "the calls of a verifier, where not the suite's own", value: "number" },
    {
      usage: "--allow-host <hosts>",
      description: "hosts that the agent may reach, such as its model's",
      value: "list",
    },
    { usage: "--base <image>", description: "the base of all images: Debian with Node.js and npm" },
  ],
  options: z.strictObject({
    task: z.array(z.string()).optional(),
    mode: z.array(z.string()).default([]),
    time: Duration.refine((seconds) => seconds > 0, "must be more than 0").optional(),
    queries: Count.optional(),
    allowHost: z.array(Host).default([]),
    base: ImageName.optional(),
  }),
  async convert(context, { from, out }, options) {
    const suite = await Suite.open(from);
    const tasks = await (options.task
      ? Promise.all([...new Set(options.task)].map((id) => suite.task(id)))
      : suite.tasks());
    await refuseKeysIn(context, suite);
    const modes = chooseModes(tasks, options.mode, { needsShell: true });
    const bases = options.base ? { agent: options.base, toolchain: options.base } : await usualBases();
    return createFolder(out, async (root) => {
      const store = join(root, ".archives");
      const archives = new Archives(store, context.signal);
      const written: Task[] = [];
      const skipped: Skipped[] = [];
      await activity(context, "Exporting", async (update) => {
        for (const [index, task] of tasks.entries()) {
          update(`${task.id} (${index + 1} of ${tasks.length})`);
          const loaded = await suite.load(context, task.id);
          if (runsInOwnImage(loaded.target)) {
            skipped.push({ what: task.id, reason: "it runs in an image of its own, which a verifier cannot start" });
            continue;
          }
          const { tokens: _, ...usual } = suite.budgetOf(task.kind);
          const budget = {
            ...usual,
            seconds: options.time ?? usual.seconds,
            queries: options.queries ?? usual.queries,
          };
          const mode = String(modes.get(task.kind));
          await writeTask(loaded, {
            dir: join(root, task.id),
            mode,
            budget,
            hosts: options.allowHost,
            bases,
            archives,
          });
          written.push(task);
        }
      });
      if (written.length === 0) throw nothing(`${from} has no task that can be exported.`, skipped);
      await removeTree(store);
      // Git must not change the line endings of scripts and solutions.
      await writeReadable(join(root, ".gitattributes"), "* -text\n");
      const unproven = written.filter(({ proven }) => !proven).length;
      const notes = [
        "The folders hold the answers. Only environment/given/ goes into an agent's image.",
        ...(unproven > 0 ? [`Unproven, and so without a solution: ${plural(unproven, "task")}.`] : []),
        ...lostTokenLimits(suite, written),
      ];
      return { ids: written.map(({ id }) => id), skipped, notes };
    });
  },
});

function lostTokenLimits(suite: Suite, tasks: Task[]): string[] {
  return [...new Set(tasks.map(({ kind }) => kind))].flatMap((kind) => {
    const tokens = suite.budgetOf(kind).tokens?.toLocaleString("en-US");
    if (!tokens) return [];
    return [
      `The suite gives its ${kind} tasks ${tokens} tokens, which a Harbor task cannot state. Limit the agent itself.`,
    ];
  });
}

/**
 * Chooses the images that are nearest to this machine, so that the builds and packages which a task carries fit them.
 */
async function usualBases(): Promise<Plan["bases"]> {
  const system = (await unlessMissing(readFile("/etc/os-release", "utf8"))) ?? "";
  const release = /^VERSION_CODENAME=bookworm$/m.test(system) ? "bookworm" : "trixie";
  const [major] = process.versions.node.split(".");
  return {
    agent: `debian:${release}-slim`,
    toolchain: `node:${major}-${release}-slim`,
  };
}

function runsInOwnImage(target: Target): boolean {
  return languageOf(target).container !== undefined || ("image" in target && target.image !== undefined);
}
