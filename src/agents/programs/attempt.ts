import { join } from "node:path";
import { type Assignment, KILLED_AGENT, type StopReason, type Tool } from "../../core/agent.js";
import type { Context } from "../../core/context.js";
import { AGENT_LIMITS, execInWorkspace } from "../../kinds/workspace.js";
import { describeEnding, type Executed, KILLED, succeeded } from "../../sandbox/exec.js";
import { BranchmarkError } from "../../support/errors.js";
import { makeDir, writeReadable } from "../../support/files.js";
import { prompt } from "../../support/package-files.js";
import { lastLines } from "../../support/text.js";
import { KiB } from "../../support/units.js";
import { Gateway } from "../gateway/gateway.js";
import type { Route } from "../gateway/route.js";
import { Transcriber } from "../gateway/transcriber.js";
import { redact } from "../models/endpoint.js";
import { type Adapter, INSIDE, type Launch, type Session } from "./adapter.js";
import { withLink } from "./link.js";
import { wasWrittenSince } from "./traces.js";

/** Runtimes reserve far more memory than they use, and start a thread for each of the host's cores. */
const LIMITS = { ...AGENT_LIMITS, sparseMemory: true, processes: 1024 };
const LOG_BYTES = 32 * KiB;
const LINES_IN_ERROR = 5;
/** A shell's codes for a command that cannot be run. */
const NOT_STARTED = [126, 127];

export interface Program extends Pick<Adapter, "name" | "mcp" | "continues" | "ownWindow" | "launch"> {
  /** The host folder that it sees as `INSIDE.program`. */
  dir: string | undefined;
}

/** One attempt by an agent that is a program in the sandbox. */
export class ProgramAttempt {
  private readonly gateway: Gateway | undefined;
  private readonly toolFailed = new AbortController();
  private readonly signal: AbortSignal;
  private readonly tools: Tool[];
  private readonly startedAt = Date.now();
  private hasCalledTool = false;
  private failure: { error: unknown } | undefined;

  constructor(
    private readonly context: Context,
    private readonly program: Program,
    private readonly route: Route | undefined,
    private readonly assignment: Assignment,
  ) {
    const { memory, record, clock } = assignment;
    this.gateway =
      route &&
      new Gateway(route, assignment, {
        transcriber: new Transcriber((event) => record(redact(route.endpoint, event))),
        turns: Number(memory?.saved ?? 0),
        afterTurn: async (turns) => memory?.save(String(turns)),
      });
    this.signal = AbortSignal.any([this.toolFailed.signal, this.gateway?.signal ?? clock.signal]);
    this.tools = assignment.tools.filter(({ isShell }) => !isShell).map((tool) => this.withReminders(tool));
  }

  async run(): Promise<StopReason> {
    const { tools, gateway } = this;
    const { Toolbox } = await import("../mcp/server.js");
    const toolbox = new Toolbox({
      tools,
      signal: this.signal,
      onFailure: (error) => {
        this.failure ??= { error };
        this.toolFailed.abort();
      },
    });
    const work = async (): Promise<StopReason> => {
      const stop = await this.context.cache.withScratch((dir) =>
        withLink(join(dir, "link"), { tools, toolbox, gateway }, () => this.launchUntilDone(dir)),
      );
      if (this.failure) throw this.failure.error;
      return stop;
    };
    return gateway ? gateway.supervise(work) : work();
  }

  /** A program runs its own loop, so a reminder can reach it only with the result of a tool. */
  private withReminders(tool: Tool): Tool {
    // With a model, the gateway sees each call and its result.
    const record = this.gateway ? undefined : this.assignment.record;
    let calls = 0;
    return {
      ...tool,
      call: async (input, signal) => {
        calls++;
        this.hasCalledTool = true;
        const call = { id: `${tool.name}-${calls}`, tool: tool.name };
        record?.({ type: "tool-call", ...call, input });
        const result = await tool.call(input, signal);
        const output = [result, this.reminder(false)].filter(Boolean).join("\n\n");
        record?.({ type: "tool-result", ...call, output });
        return output;
      },
    };
  }

  private reminder(stopping: boolean): string | undefined {
    const { remind, budget, clock } = this.assignment;
    // A reminder is meant for a model, and would spoil a result that a script parses.
    if (!this.gateway || this.gateway.limit) return undefined;
    return remind?.({ turnsLeft: budget.turns - this.gateway.turns, secondsLeft: clock.secondsLeft(), stopping });
  }

  private async launchUntilDone(dir: string): Promise<StopReason> {
    const { program, route, assignment } = this;
    const names = this.tools.map(({ name }) => `\`${name}\``).join(", ");
    const tools = names && prompt(program.mcp ? "program/mcp-tools" : "program/shell-tools", { names });
    const task = prompt("program/task", { tools, brief: assignment.brief });
    const again = `${task}\n\n${prompt("program/again")}`;
    let text = assignment.memory?.saved === undefined ? task : again;
    for (let launches = 0; ; launches++) {
      const session: Session = {
        model: route?.endpoint.name ?? "",
        protocol: route?.protocols[0] ?? "chat",
        window: route && windowFor(program, route),
        prompt: text,
        hasTools: this.tools.length > 0,
        continuing: launches > 0,
      };
      const launch = program.launch(session);
      // Once the program has run, any name in its home folder may be a link to a file of the host.
      if (launches === 0) await fillHome(join(dir, "home"), launch.files);
      const turnsBefore = this.gateway?.turns;
      const result = await this.launch(dir, launch, text);
      const hadTurn = this.gateway?.turns !== turnsBefore;
      // A program may decline a reminder, by ending well without a call of the model.
      const declinedReminder = launches > 0 && succeeded(result);
      const stop = await this.stopReasonOf(result, !hadTurn && !declinedReminder);
      if (stop !== "finished" || !hadTurn) return stop;
      const reminder = this.reminder(true);
      if (!reminder) return stop;
      text = program.continues ? reminder : `${again}\n\n${reminder}`;
    }
  }

  private async launch(dir: string, { argv, env }: Launch, text: string): Promise<Executed> {
    const { record, workspace } = this.assignment;
    await writeReadable(join(dir, "link/prompt.md"), text);
    if (!this.gateway) record({ type: "user", text });
    const result = await execInWorkspace(this.context, workspace, {
      argv: ["/usr/bin/python3", "-I", `${INSIDE.link}/launch.py`, String(INSIDE.port), INSIDE.prompt, ...argv],
      env: { HOME: INSIDE.home, USER: "sandbox", SHELL: "/bin/bash", PATH: `${INSIDE.link}/bin:/usr/bin:/bin`, ...env },
      mounts: [
        { host: join(dir, "link"), path: INSIDE.link },
        { host: join(dir, "home"), path: INSIDE.home, writable: true },
        ...(this.program.dir ? [{ host: this.program.dir, path: INSIDE.program }] : []),
      ],
      limits: LIMITS,
      outputBytes: LOG_BYTES,
      signal: this.signal,
    });
    for (const output of [result.stdout, result.stderr]) {
      if (output.size > 0) record({ type: "log", text: output.text });
    }
    return result;
  }

  /** A program's own word on why it ended is not taken, since it cannot tell its failures from ours. */
  private async stopReasonOf(result: Executed, unanswered: boolean): Promise<StopReason> {
    if (this.signal.aborted) return "time-limit";
    const { gateway, program } = this;
    const error = (circumstance: string): Error => {
      const headline = `${program.name} ${describeEnding(result)} ${circumstance}.`;
      const printed = [result.stdout, result.stderr].map(({ text }) => lastLines(text, LINES_IN_ERROR));
      return new BranchmarkError([headline, ...printed].filter(Boolean).join("\n"));
    };
    const gotSigkill = result.ended === "exited" && result.code === KILLED;
    if (this.assignment.doubtsKill && gotSigkill) throw new BranchmarkError(`${program.name} ${KILLED_AGENT}`);
    if (!gateway) {
      const couldNotRun = result.ended === "exited" && NOT_STARTED.includes(result.code);
      if (couldNotRun && !(await this.hasWorked())) throw error("and may not have started");
      return succeeded(result) ? "finished" : "agent-failed";
    }
    const ending = gateway.ending();
    if (ending === "malformed-call") return "malformed-calls";
    if (ending && ending !== "complete") return ending;
    // The turns of an earlier launch do not show that this one started.
    if (!ending || unanswered) throw error("before the model had answered a call");
    if (succeeded(result)) return "finished";
    if (gateway.abandoned) throw error("while it waited for the provider");
    return "agent-failed";
  }

  /** A shell gives the same exit codes to a program that cannot start, and to a script whose last command is missing. */
  private async hasWorked(): Promise<boolean> {
    return this.hasCalledTool || (await wasWrittenSince(this.assignment.workspace, this.startedAt));
  }
}

function windowFor(
  { ownWindow = Number.POSITIVE_INFINITY }: Program,
  { endpoint, pricing }: Route,
): number | undefined {
  const listed = pricing.window !== undefined && pricing.window < ownWindow ? pricing.window : undefined;
  return endpoint.contextWindow ?? listed;
}

async function fillHome(home: string, files: Launch["files"] = {}): Promise<void> {
  await makeDir(home);
  for (const [path, content] of Object.entries(files)) {
    const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
    await writeReadable(join(home, path), text);
  }
}
