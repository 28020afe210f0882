import { join } from "node:path";
import { z } from "zod";
import type { Tool, Usage } from "../../../../core/agent.js";
import type { AgentJob, AgentJobRunner, AgentJobSetup } from "../../../../core/agent-job.js";
import { activity } from "../../../../core/context.js";
import { writeReadable } from "../../../../support/files.js";
import { prompt } from "../../../../support/package-files.js";
import { bytesOf } from "../../../../support/text.js";
import { copyTree, listTree } from "../../../../support/tree.js";
import { catchDrop } from "../../../making/drop.js";
import { createWorkspace, shellTool, unlock } from "../../../workspace.js";
import { BRIEF_FILE } from "../../submission.js";
import { WitnessDrop } from "../drop.js";
import type { Setup } from "../setup.js";
import type { SourceFile } from "../source.js";
import { AgentEdit, isProjectEntry, readEdit } from "./edits.js";
import { refusal } from "./feedback.js";

const MAX_DECLINE_LENGTH = 1000;

/** One edit of one file, which an agent makes in a clean copy of the project. */
interface EditRequest<T> {
  id: string;
  /** The title is shown in the display of progress. */
  title: string;
  source: SourceFile;
  /** A test file that reaches the source file. */
  testFile: string;
  /** A byte view of the file as the agent finds it. */
  start: string;
  /** `checks` is how often the agent may call its `check` tool. */
  brief(checks: number): string;
  /** Judges a byte view of the edited file. Throws `WitnessDrop`. */
  validate(view: string): Promise<T>;
  /** What the agent is told of an edit that is valid. */
  describe(valid: T): string;
}

interface EditResult<T> {
  result: T | WitnessDrop;
  /** The edited file. It is undefined if the agent declined, or changed what it must not. */
  view: string | undefined;
  usage: Usage;
}

type Judge<T> = (edit: AgentEdit) => Promise<T | WitnessDrop>;

/** Has an agent make one edit. Its `check` tool and the verdict on what it leaves are the same validation. */
export async function requestEdit<T>(
  setup: Setup,
  agent: AgentJobRunner,
  request: EditRequest<T>,
): Promise<EditResult<T>> {
  const verdicts = new Map<string, Promise<T | WitnessDrop>>();
  const judge: Judge<T> = async (edit) => {
    if ("reason" in edit) return new WitnessDrop(edit.reason, edit.detail);
    const verdict = verdicts.get(edit.view) ?? catchDrop(WitnessDrop, request.validate(edit.view));
    verdicts.set(edit.view, verdict);
    return verdict;
  };
  const job: AgentJob<AgentEdit> = {
    id: request.id,
    result: AgentEdit,
    begin: (dir, { queries }) => beginEdit(setup, request, judge, dir, queries),
  };
  const label = `${agent.who.agent}: ${request.title}`;
  const { result: edit, usage } = await activity(setup.context, label, () => agent.perform(job));
  // A check that the agent left running must end before the project is closed.
  await Promise.all(verdicts.values());
  return { result: await judge(edit), view: "view" in edit ? edit.view : undefined, usage };
}

async function beginEdit<T>(
  { context, project }: Setup,
  request: EditRequest<T>,
  judge: Judge<T>,
  dir: string,
  maxChecks: number,
): Promise<AgentJobSetup<AgentEdit>> {
  const workspace = await createWorkspace(dir, {});
  const brief = request.brief(maxChecks).replace(/\n{3,}/g, "\n\n");
  await copyTree(project.root, workspace.dir, listTree(project.root, isProjectEntry));
  await writeReadable(join(workspace.dir, request.source.path), bytesOf(request.start));
  await writeReadable(join(workspace.dir, BRIEF_FILE), brief);
  const currentEdit = async (): Promise<AgentEdit> => {
    await unlock(workspace);
    return readEdit(project, request.source, request.testFile, workspace.dir);
  };

  let checks = 0;
  const check: Tool = {
    name: "check",
    description: prompt("inject/tools/check"),
    input: z.object({}),
    async call() {
      checks++;
      if (checks > maxChecks) return prompt("inject/no-checks");
      const verdict = await judge(await currentEdit());
      return verdict instanceof WitnessDrop ? refusal(verdict) : request.describe(verdict);
    },
  };

  let declined: AgentEdit | undefined;
  const decline: Tool<{ reason: string }> = {
    name: "decline",
    description: prompt("inject/tools/decline"),
    input: z.object({ reason: z.string() }),
    async call({ reason }) {
      declined = { reason: "declined", detail: reason.slice(0, MAX_DECLINE_LENGTH) };
      return prompt("inject/declined");
    },
  };
  const tools = [shellTool(context, workspace), check, decline];
  return { brief, workspace, tools, collect: async () => declined ?? currentEdit() };
}
