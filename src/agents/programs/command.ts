import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Agent } from "../../core/agent.js";
import type { Context } from "../../core/context.js";
import { BranchmarkError } from "../../support/errors.js";
import { statIfPresent } from "../../support/files.js";
import { digestOf, sha256 } from "../../support/hash.js";
import { isKeyFile } from "../../support/key-files.js";
import { OUTPUT_MARK } from "../../support/output-folder.js";
import { promptDigest } from "../../support/package-files.js";
import { copyTree, digestTree, listTree, type TreeEntry } from "../../support/tree.js";
import type { Route } from "../gateway/route.js";
import { secretsOf } from "../models/endpoint.js";
import { GATEWAY_URL, INSIDE, type Launch, NO_KEY, type Session } from "./adapter.js";
import { ProgramAttempt } from "./attempt.js";
import type { CommandAgent } from "./command-schema.js";

/** These are not copied from the agent's folder, since they hold history, bytecode or, often, keys. */
const LEFT_OUT = /^(\.git|\.env(\..*)?|\.envrc|__pycache__)$/;

/** Makes an `Agent` of the user's own command line. */
export async function createCommandAgent(context: Context, given: CommandAgent, route?: Route): Promise<Agent> {
  const { name, command, dir: source } = given;
  const entries = source === undefined ? [] : await filesOf(source, route);
  const digest = source && digestOf([digestTree(source, entries), entries.map(({ executable }) => executable)]);
  const launch = ({ model, protocol }: Session): Launch => ({
    argv: ["bash", "-c", "--", command],
    env: {
      BRANCHMARK_PROMPT: INSIDE.prompt,
      BRANCHMARK_MCP: INSIDE.mcp,
      ...(route && modelVariables(model, protocol)),
    },
  });
  // The copy keeps an edit during the run from reaching its later trials.
  const copied = async (): Promise<string | undefined> =>
    source && context.cache.entry("agents", `own-${digest}`, (to) => copyTree(source, to, entries));
  return {
    name,
    settings: {
      command: sha256(command).slice(0, 16),
      ...(digest && { files: digest.slice(0, 16) }),
      agentPrompts: promptDigest("program/"),
    },
    needsTools: true,
    async prepare() {
      await copied();
    },
    async run(assignment) {
      const program = { name, mcp: false, continues: false, launch, dir: await copied() };
      return new ProgramAttempt(context, program, route, assignment).run();
    },
  };
}

/** Sets our own variables, and those that the providers' client libraries read. */
function modelVariables(model: string, protocol: string): Record<string, string> {
  return {
    BRANCHMARK_MODEL: model,
    BRANCHMARK_PROTOCOL: protocol,
    BRANCHMARK_GATEWAY: GATEWAY_URL,
    ANTHROPIC_BASE_URL: GATEWAY_URL,
    OPENAI_BASE_URL: `${GATEWAY_URL}/v1`,
    GOOGLE_GEMINI_BASE_URL: GATEWAY_URL,
    ANTHROPIC_API_KEY: NO_KEY,
    OPENAI_API_KEY: NO_KEY,
    GEMINI_API_KEY: NO_KEY,
  };
}

/** Lists what is copied of the agent's folder. Refuses a folder that would show it answers or the model's key. */
async function filesOf(dir: string, route: Route | undefined): Promise<TreeEntry[]> {
  const stats = await statIfPresent(dir);
  if (!stats?.isDirectory()) throw new BranchmarkError(`The agent's folder ${dir} is not a folder.`);
  const isKey = ({ path, type }: TreeEntry): boolean => type === "file" && isKeyFile(join(dir, path), path);
  const entries = listTree(dir, (entry) => !LEFT_OUT.test(basename(entry.path)) && !isKey(entry));
  const refuse = (problem: string): Error =>
    new BranchmarkError(`The agent would see all of ${dir}, which holds ${problem}. Give it a folder of its own.`);
  const secrets = route ? secretsOf(route.endpoint) : [];
  for (const { path, type } of entries) {
    if (basename(path) === OUTPUT_MARK || /(^|\/)private\/tasks$/.test(path))
      throw refuse(`a suite or a run (${path})`);
    if (type !== "file" || secrets.length === 0) continue;
    const content = readFileSync(join(dir, path));
    if (secrets.some((secret) => content.includes(secret))) throw refuse(`the model's key (${path})`);
  }
  return entries;
}
