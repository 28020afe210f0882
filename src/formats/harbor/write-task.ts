import { existsSync, readFileSync } from "node:fs";
import { basename, join, posix } from "node:path";
import type { Budget } from "../../core/agent.js";
import type { Episode, LoadedTask } from "../../core/kind.js";
import { kindNamed } from "../../kinds/registry.js";
import { WORKSPACE } from "../../kinds/workspace.js";
import { isNative } from "../../languages/native/definition.js";
import { closeEpisode } from "../../runs/attempt.js";
import { Suite } from "../../suites/suite.js";
import { sealOf } from "../../support/cache-seal.js";
import { writeReadable } from "../../support/files.js";
import { packageFile, prompt, template } from "../../support/package-files.js";
import type { Archives } from "./archives.js";
import { recordCacheUse } from "./cache-use.js";
import { taskConfig } from "./config.js";
import { SIDECAR, TERMS_FILE, type Terms, termsFormat } from "./layout.js";

export interface Plan {
  dir: string;
  mode: string;
  budget: Budget;
  hosts: string[];
  bases: { agent: string; toolchain: string };
  archives: Archives;
}

/** The folders of Branchmark that are needed to serve and grade a task. */
const PROGRAM = ["dist", "prompts", "runtime"];
/** For a kind whose submission is not read from the workspace: the command that hands in one file. */
const HAND_IN: Record<string, string> = { crash: "run_poc_on_harness --path" };

const filled = (name: string, values: Record<string, string> = {}): string =>
  `${template(join("runtime/harbor", name), values)}\n`;

/** Writes one Harbor task, from a real episode, so that its agent gets what ours would. */
export async function writeTask(loaded: LoadedTask, plan: Plan): Promise<void> {
  const { task, target } = loaded;
  const { dir, mode, budget } = plan;
  const kind = kindNamed(task.kind);
  const terms: Terms = { task: task.id, mode, budget, hasSidecar: false };
  const cachePaths = await recordCacheUse(loaded.context, target, async (context) => {
    if (isNative(target)) await kind.prepare({ ...loaded, context });
    await context.cache.withScratch(async (scratch) => {
      const episode = await kind.begin({ ...loaded, context }, { mode, budget, dir: scratch, record: () => {} });
      try {
        terms.hasSidecar = servedTools(episode).length > 0;
        const given = await writeEnvironment(episode, plan);
        await writeReadable(join(dir, "task.toml"), taskConfig(task, terms, given, plan.hosts));
        if (await episode.placeReference()) await writeSolution(episode, HAND_IN[task.kind], dir);
      } finally {
        await closeEpisode(episode);
      }
    });
  });
  const contexts = [join(dir, "tests"), ...(terms.hasSidecar ? [join(dir, "environment", SIDECAR)] : [])];
  await writeGraders(loaded, terms, cachePaths, contexts, plan);
  await writeReadable(join(dir, "tests/docker-compose.yaml"), filled("verifier-compose.yaml"));
}

const servedTools = ({ tools }: Episode): string[] => tools.flatMap(({ name, isShell }) => (isShell ? [] : [name]));

/** Writes the agent's instruction and image, and returns the names of the folders that it is given to read. */
async function writeEnvironment(episode: Episode, { dir, bases, archives }: Plan): Promise<string[]> {
  const { workspace, brief } = episode;
  const names = servedTools(episode);
  const quoted = names.map((name) => `\`${name}\``).join(", ");
  const tools = quoted && prompt("program/mcp-tools", { names: quoted });
  await writeReadable(join(dir, "instruction.md"), `${prompt("program/task", { tools, brief })}\n`);

  const environment = join(dir, "environment");
  const additions: string[] = [];
  for (const { host, path } of [...workspace.shared, { host: workspace.dir, path: WORKSPACE }]) {
    const archive = `given/${basename(path)}.tar.gz`;
    await archives.place(host, ["."], [join(environment, archive)]);
    additions.push(`ADD ${archive} ${path}/`);
  }
  const values = { base: bases.agent, additions: additions.join("\n"), tools: names.join(" ") };
  await writeReadable(join(environment, "Dockerfile"), filled("agent.Dockerfile", values));
  if (names.length > 0) {
    await writeReadable(join(environment, "docker-compose.yaml"), filled("agent-compose.yaml"));
    await writeReadable(join(environment, ".dockerignore"), `${SIDECAR}\n`);
  }
  return workspace.shared.map(({ path }) => posix.relative(WORKSPACE, path));
}

async function writeSolution(episode: Episode, handIn: string | undefined, dir: string): Promise<void> {
  for (const [path, bytes] of (await episode.collect()).files)
    await writeReadable(join(dir, "solution/files", path), bytes);
  await writeReadable(join(dir, "solution/solve.sh"), filled("solve.sh", { handIn: handIn ?? "true" }), 0o755);
}

/** The verifier and the sidecar are one image. Harbor takes each from a folder of its own. */
async function writeGraders(
  loaded: LoadedTask,
  terms: Terms,
  cachePaths: string[],
  contexts: string[],
  { bases, archives }: Plan,
): Promise<void> {
  const { context, target, task, secrets } = loaded;
  const inEach = (name: string): string[] => contexts.map((folder) => join(folder, name));
  await archives.place(packageFile(), PROGRAM, inEach("branchmark.tar.gz"));
  const archiveOf = (entry: string): string => `cache/${entry.replace("/", "-")}.tar.gz`;
  for (const entry of cachePaths)
    await archives.place(context.cache.dir, [entry, sealOf(entry)], inEach(archiveOf(entry)));
  await context.cache.withScratch(async (scratch) => {
    const suite = await Suite.openOrCreate(join(scratch, "suite"));
    await suite.addTarget(target);
    await suite.addTasks([{ task, secrets }]);
    await termsFormat.write(join(scratch, TERMS_FILE), terms);
    await archives.place(scratch, ["."], inEach("task.tar.gz"));
  });

  const toolchain = readFileSync(packageFile("image/Containerfile"), "utf8")
    .replace(/^#.*\n\n/, "")
    .replace(/^ARG BASE=.*/m, `ARG BASE=${bases.toolchain}`)
    .replace(/^ARG PACKAGES=.*/m, `ARG PACKAGES="${target.packages.join(" ")}"`)
    .replace(/^COPY \. /m, "ADD branchmark.tar.gz ");
  const additions = cachePaths.length > 0 ? "ADD cache/*.tar.gz /cache/" : "";
  const files = {
    Dockerfile: `${toolchain}\n${filled("grader.Dockerfile", { additions })}`,
    "test.sh": filled("test.sh"),
    "package.json": readFileSync(packageFile("package.json")),
    // npm leaves it out of a published package.
    ...(existsSync(packageFile("package-lock.json")) && {
      "package-lock.json": readFileSync(packageFile("package-lock.json")),
    }),
  };
  for (const [name, content] of Object.entries(files))
    for (const path of inEach(name)) await writeReadable(path, content, name.endsWith(".sh") ? 0o755 : 0o644);
}
