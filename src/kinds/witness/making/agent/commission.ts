import { join } from "node:path";
import { z } from "zod";
import type { Tool, Usage } from "../../../../core/agent.js";
import type { AgentJob, AgentJobRunner } from "../../../../core/agent-job.js";
import { activity } from "../../../../core/context.js";
import { writeReadable } from "../../../../support/files.js";
import { prompt } from "../../../../support/package-files.js";
import { copyTree, listTree } from "../../../../support/tree.js";
import { createWorkspace, shellTool, unlock } from "../../../workspace.js";
import { BRIEF_FILE } from "../../submission.js";
import { Dropped, type SourceText, unlessDropped, type Workshop } from "../workshop.js";
import { isProjectEntry, Left, readEdit } from "./edits.js";
import { explain } from "./feedback.js";

const REASON_LENGTH = 1000;

/** One edit of one file, which an agent makes in a clean copy of the project. */
export interface Commission<T> {
  id: string;
  /** For the display of progress. */
  title: string;
  source: SourceText;
  /** A test file that reaches it. */
  testFile: string;
  /** The file as the agent finds it. */
  start: string;
  /** `checks` is how often the agent may ask for `validate`. */
  brief(checks: number): string;
  /** Throws `Dropped`. */
  validate(text: string): Promise<T>;
  /** What the agent is told of an edit that is valid. */
  describe(valid: T): string;
}

export interface Delivery<T> {
  result: T | Dropped;
  /** Undefined where the agent declined, or changed what it must not. */
  text: string | undefined;
  usage: Usage;
}

/** The agent's `check` tool and the verdict on what it leaves are the same validation. */
export async function commission<T>(shop: Workshop, agent: AgentJobRunner, job: Commission<T>): Promise<Delivery<T>> {
  const { context, project } = shop;
  const verdicts = new Map<string, Promise<T | Dropped>>();
  const judge = async (left: Left): Promise<T | Dropped> => {
    if ("reason" in left) return new Dropped(left.reason, left.detail);
    const verdict = verdicts.get(left.text) ?? unlessDropped(job.validate(left.text));
    verdicts.set(left.text, verdict);
    return verdict;
  };

  const agentJob: AgentJob<Left> = {
    id: job.id,
    result: Left,
    async begin(dir, { queries }) {
      const workspace = await createWorkspace(dir, {});
      const brief = job.brief(queries).replace(/\n{3,}/g, "\n\n");
      await copyTree(project.root, workspace.dir, listTree(project.root, isProjectEntry));
      for (const [path, bytes] of [...job.source.edit(job.start), [BRIEF_FILE, brief] as const])
        await writeReadable(join(workspace.dir, path), bytes);
      const read = (): Promise<Left> =>
        unlock(workspace).then(() => readEdit(shop, job.source, job.testFile, workspace.dir));

      let checks = 0;
      let declined: Left | undefined;
      const check: Tool = {
        name: "check",
        description: prompt("inject/tools/check"),
        input: z.object({}),
        async call() {
          if (++checks > queries) return prompt("inject/no-checks");
          const verdict = await judge(await read());
          return verdict instanceof Dropped ? explain(verdict) : job.describe(verdict);
        },
      };
      const decline: Tool<{ reason: string }> = {
        name: "decline",
        description: prompt("inject/tools/decline"),
        input: z.object({ reason: z.string() }),
        async call({ reason }) {
          declined = { reason: "declined", detail: reason.slice(0, REASON_LENGTH) };
          return prompt("inject/declined");
        },
      };
      const tools = [shellTool(context, workspace), check, decline];
      return { brief, workspace, tools, collect: async () => declined ?? read() };
    },
  };
  const { result: left, usage } = await activity(context, `${agent.who.agent}: ${job.title}`, () =>
    agent.perform(agentJob),
  );
  // A check that the agent left running must end before the project is closed.
  await Promise.all(verdicts.values());
  return { result: await judge(left), text: "text" in left ? left.text : undefined, usage };
}
