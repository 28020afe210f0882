import { readFile } from "node:fs/promises";
import type { MakeJob, NewTask } from "../../../core/kind.js";
import type { ProgramMap } from "../../../execution/coverage/program-map.js";
import { functionKey } from "../../../execution/coverage/sites.js";
import { footprintIn } from "../footprint.js";
import { type Answer, answerOf, packAnswer, type ReachTask } from "../task.js";
import type { AgentCoverage } from "./agents.js";
import { type Candidate, type Goal, taskIdOf } from "./candidates.js";
import type { ReachOptions } from "./options.js";
import { Overlap } from "./overlap.js";
import type { Prover } from "./proof.js";
import { screener } from "./screen.js";
import { agentsAnswer, goalOf } from "./unproven.js";

type Job = MakeJob<ReachTask>;
type Wording = Pick<ReachTask, "condition" | "branchType">;

/** One target's tasks: those that the suite has, and those that are accepted beside them. */
export class Selection {
  readonly made: NewTask<ReachTask>[] = [];
  /** How many directions were dropped for each reason. */
  readonly dropped = new Map<string, number>();
  private readonly ids = new Set<string>();
  private readonly perFunction = new Map<string, number>();
  private readonly screen: ReturnType<typeof screener>;
  /** Absent where the user lets tasks overlap. */
  private readonly overlap: Overlap | undefined;

  private constructor(
    private readonly job: Job,
    map: ProgramMap,
    private readonly prover: Prover,
    private readonly agents: AgentCoverage,
    private readonly options: ReachOptions,
  ) {
    this.screen = screener(job.context, job.target, map, options);
    this.overlap = options.overlap ? undefined : new Overlap(prover.pinned, agents.raised);
  }

  static async open(
    job: Job,
    map: ProgramMap,
    prover: Prover,
    agents: AgentCoverage,
    options: ReachOptions,
  ): Promise<Selection> {
    const selection = new Selection(job, map, prover, agents, options);
    for (const loaded of await job.loadExisting())
      await selection.count(loaded.task.id, await goalOf(loaded), answerOf(loaded));
    return selection;
  }

  get size(): number {
    return this.ids.size;
  }

  get isFull(): boolean {
    return this.size >= this.options.count;
  }

  /** Accepts a candidate if it makes a sound task that is unlike the others. */
  async offer(candidate: Candidate): Promise<boolean> {
    const { target } = this.job;
    const id = taskIdOf(target, candidate);
    if (this.ids.has(id)) return false;
    if (await this.isExcluded(candidate)) return this.drop("in the function of an excluded task");
    if (this.tasksIn(candidate) >= this.options.perFunction)
      return this.drop("in a function that has its share (see --per-function)");
    const wording = await this.screen(candidate, this.prover);
    if (typeof wording === "string") return this.drop(wording);
    if (this.overlap?.isPassedByReference(candidate))
      return this.drop("another task's reference takes it (see --overlap)");

    const answer = await this.firstProof(candidate);
    if (typeof answer === "string") return this.drop(answer);
    if (!answer && !this.options.unproven) return this.drop("no campaign took it (see --unproven)");
    const fields = { id, kind: "reach", target: target.name, proven: answer !== undefined };
    return this.accept({ ...fields, ...describe(candidate, wording, this.options) }, candidate, answer);
  }

  /** Accepts an unproven task of an earlier round, if an agent's input proves it. */
  async offerUnproven(task: ReachTask): Promise<boolean> {
    const { context, target } = this.job;
    const goal = await goalOf({ context, target, task, secrets: new Map() });
    // The id depends on the target's seeds, which may have changed since.
    const id = taskIdOf(target, goal);
    if (this.ids.has(id) || (await this.isExcluded(goal))) return false;
    const answer = await agentsAnswer(goal, this.agents, this.prover);
    if (!answer) return false;
    const wording = await this.screen(goal, this.prover);
    if (typeof wording === "string") return this.drop(wording);
    return this.accept({ ...task, id, proven: true }, goal, answer);
  }

  /** Tries each campaign's first input to take the direction, the earliest first. Undefined if there is none. */
  private async firstProof(candidate: Candidate): Promise<Answer | string | undefined> {
    const sightings = candidate.histories.flatMap(({ taken }) => taken ?? []).sort((a, b) => a.seconds - b.seconds);
    let result: Answer | string | undefined;
    for (const path of sightings.flatMap((sighting) => sighting.path ?? [])) {
      const input = await readFile(path);
      if (await this.overlap?.passesTask(input)) result = "its reference passes another task (see --overlap)";
      else result = await this.prover.prove(candidate, input);
      if (typeof result === "object") break;
    }
    return result;
  }

  private async isExcluded({ source }: Goal): Promise<boolean> {
    return (await this.job.excludes?.(footprintIn(source.site))) ?? false;
  }

  private tasksIn({ source }: Goal): number {
    return this.perFunction.get(functionKey(source.site)) ?? 0;
  }

  private async accept(task: ReachTask, goal: Goal, answer: Answer | undefined): Promise<true> {
    this.made.push({ task, secrets: answer ? packAnswer(answer) : new Map() });
    await this.count(task.id, goal, answer);
    return true;
  }

  private async count(id: string, goal: Goal, answer: Answer | undefined): Promise<void> {
    this.ids.add(id);
    this.perFunction.set(functionKey(goal.source.site), this.tasksIn(goal) + 1);
    await this.overlap?.add(goal, answer?.reference);
  }

  private drop(reason: string): false {
    this.dropped.set(reason, (this.dropped.get(reason) ?? 0) + 1);
    return false;
  }
}

function describe(
  { source, branch, direction, histories, late }: Candidate,
  wording: Wording,
  { policy, from }: ReachOptions,
): Omit<ReachTask, "id" | "kind" | "target" | "proven"> {
  const { name, ...functionStart } = source.site;
  const effort = {
    engine: from.type === "fuzzing" ? from.engine : "corpus",
    campaigns: histories.length,
    campaignSeconds: Math.max(...histories.map(({ seconds }) => seconds)),
    solved: histories.filter(({ taken }) => taken).length,
    seconds: Number(late.seconds.toFixed(3)),
  };
  return { function: name, functionStart, branch: branch.site, direction, ...wording, policy, effort };
}
