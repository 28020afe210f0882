import { readFileSync } from "node:fs";
import { basename, join, posix, resolve } from "node:path";
import { parse, TomlError } from "smol-toml";
import { z } from "zod";
import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { Folder, type Script, type TaskParts, Variables } from "../../kinds/harbor/public.js";
import { AGENT_LIMITS } from "../../kinds/workspace.js";
import type { ImageDefinition } from "../../languages/image/language.js";
import { DEFINITION_FILE, definitionFormat, keepBundle } from "../../loading/bundle.js";
import { sum } from "../../support/collections.js";
import { BranchmarkError } from "../../support/errors.js";
import { checkSize } from "../../support/files.js";
import { MAX_STORED_BYTES } from "../../support/stored.js";
import { byteView, decodeText } from "../../support/text.js";
import { copyTree, type TreeEntry } from "../../support/tree.js";
import { KiB, MiB } from "../../support/units.js";
import { ImageName, Name, validate } from "../../support/validation.js";
import { listShared, readRequired } from "../foreign-files.js";
import { hostsHaveTheirMode, networkFields, networkOf } from "./network.js";

const LIMITS = { textBytes: 256 * KiB, scriptBytes: 256 * MiB, seconds: 14 * 86400 };
const DEFAULT_SECONDS = { verifier: 600, solution: 3600 };
const COMPOSE = "docker-compose.yaml";

/** Harbor fills `${NAME}` from the host. No variable of the host's reaches a container of ours. */
const Env = Variables.prefault({}).transform((env, context) =>
  Object.fromEntries(
    Object.entries(env).map(([name, value]) => {
      const [isTemplate, fallback] = /^\$\{[^}:]+(?::-(.*))?\}$/.exec(value) ?? [];
      if (isTemplate && fallback === undefined) context.addIssue(`${name} takes a variable of the host`);
      return [name, fallback ?? value];
    }),
  ),
);
const Seconds = z.number().positive().max(LIMITS.seconds);
const none = (what: string) => z.array(z.unknown()).max(0, `${what} are not supported`).optional();

const Config = z.object({
  steps: none("tasks of several steps"),
  agent: z
    .object({ timeout_sec: Seconds.optional(), ...networkFields })
    .check(hostsHaveTheirMode)
    .prefault({}),
  solution: z.object({ env: Env }).prefault({}),
  verifier: z
    .object({
      timeout_sec: Seconds.default(DEFAULT_SECONDS.verifier),
      env: Env,
      environment_mode: z.string().optional(),
      environment: z
        .object({ docker_image: z.string().optional(), ...networkFields })
        .check(hostsHaveTheirMode)
        .optional(),
      collect: none("commands before the verifier"),
      ...networkFields,
    })
    .check(hostsHaveTheirMode)
    .prefault({}),
  environment: z
    .object({
      docker_image: ImageName.optional(),
      os: z.string().toLowerCase().pipe(z.literal("linux", "only linux is supported")).optional(),
      gpus: z.literal(0, "GPUs are not supported").optional(),
      mcp_servers: none("a task's own MCP servers"),
      memory_mb: z.int().positive().optional(),
      workdir: z
        .string()
        .transform((path) => path.replace(/(?<=.)\/+$/, ""))
        .pipe(Folder)
        .optional(),
      env: Env,
      ...networkFields,
    })
    .check(hostsHaveTheirMode)
    .prefault({}),
});

export interface ReadTask extends TaskParts {
  solution: Script | undefined;
  agentSeconds: number | undefined;
  /** Whether Harbor would give its agent a network. */
  agentHasNetwork: boolean;
}

/** Reads a task's folder, and runs nothing of it. */
export async function readTask(context: Context, dir: string): Promise<ReadTask> {
  const text = async (name: string): Promise<string> => decodeText(await readRequired(dir, name, LIMITS.textBytes));
  const { agent, solution, verifier, environment } = parseConfig(await text("task.toml"), join(dir, "task.toml"));
  const name = basename(resolve(dir)).replace(/[^\w.+-]+/g, "-");
  const id = validate(Name, name, (problem) => new BranchmarkError(`The name of ${dir}: ${problem}`));
  const instruction = await text("instruction.md");
  if (instruction.trim() === "") throw new BranchmarkError(`${join(dir, "instruction.md")} is empty.`);

  const tests = await readScript(context, dir, "tests/test.sh");
  if (!tests) throw new BranchmarkError(`${join(dir, "tests/test.sh")} is missing.`);
  const isSeparate = verifier.environment_mode === "separate" || verifier.environment !== undefined;
  const hasImageFiles = tests.files.has("Dockerfile") || tests.files.has(COMPOSE);
  if (isSeparate && (verifier.environment?.docker_image || hasImageFiles))
    throw new BranchmarkError("Its verifier has an image of its own, which is not supported.");
  const solve = await readScript(context, dir, "solution/solve.sh");
  const network = networkOf(verifier, verifier.environment ?? environment);
  return {
    task: {
      id,
      kind: "harbor",
      target: id,
      importedFrom: { format: "harbor", name: basename(resolve(dir)) },
      instruction: withoutCanary(instruction),
      workdir: environment.workdir,
      env: environment.env,
      memoryBytes: environment.memory_mb ? environment.memory_mb * MiB : AGENT_LIMITS.memoryBytes,
      verifier: {
        seconds: verifier.timeout_sec,
        env: verifier.env,
        executables: tests.executables,
        ...(network && { network }),
      },
    },
    target: await bundleEnvironment(context, dir, id, environment.docker_image),
    tests: tests.files,
    solution: solve && { ...solve, env: solution.env, seconds: agent.timeout_sec ?? DEFAULT_SECONDS.solution },
    agentSeconds: agent.timeout_sec,
    agentHasNetwork: networkOf(agent, environment) !== undefined,
  };
}

function parseConfig(text: string, path: string): z.output<typeof Config> {
  try {
    return validate(Config, parse(text), (problems) => new BranchmarkError(`${path}: ${problems}`));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new BranchmarkError(`${path}:${error.line}: ${error.message.split("\n")[0]}`);
  }
}

/** Harbor does not show an agent the comments at the top that mark a benchmark's text. */
const withoutCanary = (text: string): string => text.replace(/^(?:(?:<!--|#).*canary.*\n\s*)+/i, "");

/** All of a task is test data, so any key that git tracks stays. */
async function taskFiles(context: Context, dir: string, folder: string): Promise<TreeEntry[]> {
  return (await listShared(context, dir, folder, { tests: ["."] })) ?? [];
}

/** The start of a file that was saved on Windows: a byte order mark, or a first line that ends in CRLF. */
const WINDOWS_START = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff|[^\n]*\r\n)/;

/**
 * A shell script that was saved on Windows would not start, or would write its reward under another name, so it is
 * decoded. Any other file keeps its exact bytes, since a script may hold binary data or a carriage return on purpose.
 */
function runnable(path: string, bytes: Buffer): Uint8Array {
  const isFromWindows = path.endsWith(".sh") && WINDOWS_START.test(byteView(bytes.subarray(0, KiB)));
  return isFromWindows ? Buffer.from(decodeText(bytes)) : bytes;
}

/** Reads a script with all that lies beside it. */
async function readScript(
  context: Context,
  dir: string,
  path: string,
): Promise<Pick<Script, "path" | "files" | "executables"> | undefined> {
  const folder = posix.dirname(path);
  const name = posix.basename(path);
  const entries = (await taskFiles(context, dir, folder)).filter(({ type }) => type !== "dir");
  if (!entries.some((entry) => entry.path === name)) return undefined;
  checkSize(join(dir, folder), sum(entries.map(({ size }) => size)), LIMITS.scriptBytes);
  const files = new Map<string, Uint8Array>();
  for (const entry of entries) {
    const file = join(dir, folder, entry.path);
    if (entry.type === "link") throw new BranchmarkError(`${file} is a link, and must be a file.`);
    checkSize(file, entry.size, MAX_STORED_BYTES);
    files.set(entry.path, runnable(entry.path, readFileSync(file)));
  }
  return { path, files, executables: entries.flatMap((entry) => (entry.executable ? [entry.path] : [])) };
}

async function bundleEnvironment(context: Context, dir: string, name: string, given?: string): Promise<Target> {
  const entries = await taskFiles(context, dir, "environment");
  const has = (file: string): boolean => entries.some(({ path }) => path === file);
  if (has(COMPOSE)) throw new BranchmarkError("It has several containers, which is not supported.");
  if (!given && !has("Dockerfile"))
    throw new BranchmarkError("It has neither environment/Dockerfile nor a docker_image.");
  // Harbor would copy these into the running container.
  if (given && !has("Dockerfile") && entries.length > 0)
    throw new BranchmarkError("It has files in environment/ and no Dockerfile that places them.");
  const source = given ? [] : entries;
  return context.cache.withScratch(async (scratch) => {
    const bundle = join(scratch, "bundle");
    await copyTree(join(dir, "environment"), join(bundle, "source"), source);
    const definition: ImageDefinition = {
      name,
      language: "image",
      image: given,
      source: { type: "bundled" },
      packages: [],
      executables: source.flatMap(({ path, executable }) => (executable ? [`source/${path}`] : [])),
    };
    await definitionFormat.write(join(bundle, DEFINITION_FILE), definition);
    return keepBundle(context, bundle);
  });
}
