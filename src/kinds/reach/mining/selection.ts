import { readFile } from "node:fs/promises";
import type { MakeJob, NewTask } from "../../../core/kind.js";
import type { ProgramMap } from "../../../execution/coverage/program-map.js";
import { functionKey } from "../../../execution/coverage/sites.js";
import { catchDrop } from "../../making/drop.js";
import { footprintIn } from "../footprint.js";
import { type Answer, answerOf, packAnswer, type ReachTask } from "../task.js";
import type { AgentCoverage } from "./agents.js";
import { type Candidate, type Goal, taskIdOf } from "./candidates.js";
import { ReachDrop } from "./drop.js";
import type { ReachOptions } from "./options.js";
import { Overlap } from "./overlap.js";
import type { Prover } from "./proof.js";
import { type Screen, screener, type Wording } from "./screen.js";
import { agentsAnswer, goalOf } from "./unproven.js";

type Job = MakeJob<ReachTask>;

/** One target's tasks: those that the suite has, and those that are accepted beside them. */
export class Selection {
  readonly made: NewTask<ReachTask>[] = [];
  /** The directions that were dropped, each with the id that its task would have had. */
  readonly dropped: { id: string; drop: ReachDrop }[] = [];
  private readonly ids = new Set<string>();
  private readonly perFunction = new Map<string, number>();
  private readonly screen: Screen;
  /** It is absent where the user lets tasks overlap. */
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
      await selection.register(loaded.task.id, await goalOf(loaded), answerOf(loaded));
    return selection;
  }

  get size(): number {
    return this.ids.size;
  }

  get isFull(): boolean {
    return this.size >= this.options.count;
  }

  /** Accepts a candidate if it makes a sound task that is unlike the others. Returns whether it did. */
  async offer(candidate: Candidate): Promise<boolean> {
    const id = taskIdOf(this.job.target, candidate);
    if (this.ids.has(id)) return false;
    return this.unlessDropped(id, this.acceptCandidate(id, candidate));
  }

  /** Accepts an unproven task of an earlier round, if an agent's input proves it. Returns whether it did. */
  async offerUnproven(task: ReachTask): Promise<boolean> {
    const { context, target } = this.job;
    const goal = await goalOf({ context, target, task, secrets: new Map() });
    // The id depends on the target's seeds, which may have changed since.
    const id = taskIdOf(target, goal);
    if (this.ids.has(id) || (await this.isExcluded(goal))) return false;
    const answer = await agentsAnswer(goal, this.agents, this.prover);
    if (!answer) return false;
    const screenAndAccept = async (): Promise<void> => {
      await this.screen(goal, this.prover);
      await this.accept({ ...task, id, proven: true }, goal, answer);
    };
    return this.unlessDropped(id, screenAndAccept());
  }

  /** Returns whether `accepting` went through. If it did not, its drop is noted. */
  private async unlessDropped(id: string, accepting: Promise<void>): Promise<boolean> {
    const drop = await catchDrop(ReachDrop, accepting);
    if (drop) this.dropped.push({ id, drop });
    return !drop;
  }

  /** Throws `ReachDrop`. */
  private async acceptCandidate(id: string, candidate: Candidate): Promise<void> {
    if (await this.isExcluded(candidate)) throw new ReachDrop("excluded", "in the function of an excluded task");
    if (this.tasksIn(candidate) >= this.options.perFunction)
      throw new ReachDrop("function-full", "in a function that has its share (see --per-function)");
    const wording = await this.screen(candidate, this.prover);
    if (this.overlap?.isPassedByReference(candidate))
      throw new ReachDrop("overlaps", "another task's reference takes it (see --overlap)");

    const answer = await this.firstProof(candidate);
    if (!answer && !this.options.unproven) throw new ReachDrop("no-reference", "no campaign took it (see --unproven)");
    const fields = { id, kind: "reach", target: this.job.target.name, proven: answer !== undefined };
    await this.accept({ ...fields, ...describe(candidate, wording, this.options) }, candidate, answer);
  }

  /**
   * Tries each campaign's first input to take the direction, the earliest first. The result is undefined if there is
   * no such input. If none can be the reference, the last one's drop is thrown.
   */
  private async firstProof(candidate: Candidate): Promise<Answer | undefined> {
    const sightings = candidate.histories.flatMap(({ taken }) => taken ?? []).sort((a, b) => a.seconds - b.seconds);
    let lastDrop: ReachDrop | undefined;
    for (const path of sightings.flatMap((sighting) => sighting.path ?? [])) {
      const result = await catchDrop(ReachDrop, this.proveWith(candidate, await readFile(path)));
      if (!(result instanceof ReachDrop)) return result;
      lastDrop = result;
    }
    if (lastDrop) throw lastDrop;
    return undefined;
  }

  private async proveWith(goal: Goal, input: Uint8Array): Promise<Answer> {
    if (await this.overlap?.passesTask(input))
      throw new ReachDrop("overlaps", "its reference passes another task (see --overlap)");
    return this.prover.prove(goal, input);
  }

  private async isExcluded({ source }: Goal): Promise<boolean> {
    return (await this.job.excludes?.(footprintIn(source.site))) ?? false;
  }

  private tasksIn({ source }: Goal): number {
    return this.perFunction.get(functionKey(source.site)) ?? 0;
  }

  private async accept(task: ReachTask, goal: Goal, answer: Answer | undefined): Promise<void> {
    this.made.push({ task, secrets: answer ? packAnswer(answer) : new Map() });
    await this.register(task.id, goal, answer);
  }

  private async register(id: string, goal: Goal, answer: Answer | undefined): Promise<void> {
    this.ids.add(id);
    this.perFunction.set(functionKey(goal.source.site), this.tasksIn(goal) + 1);
    await this.overlap?.add(goal, answer?.reference);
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
