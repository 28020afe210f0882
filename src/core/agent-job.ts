import type { z } from "zod";
import { BranchmarkError } from "../support/errors.js";
import type { Assignment, Budget, StopReason, Usage } from "./agent.js";
import type { Contestant } from "./trial.js";

/** Work for an agent outside a trial, such as injecting a bug or judging a patch. */
export interface AgentJob<T> {
  /** The id must be safe as a file's name. A job whose id was finished before is not paid for again. */
  id: string;
  /** The schema of what `collect` returns, which is stored as JSON. */
  result: z.ZodType<T>;
  /** `dir` is empty, and lasts as long as the job. */
  begin(dir: string, budget: Budget): Promise<AgentJobSetup<T>>;
}

/** What the agent is given for a job, and how its result is read once it has stopped. */
export interface AgentJobSetup<T> extends Pick<Assignment, "brief" | "tools" | "workspace" | "answer"> {
  collect(): Promise<T>;
}

export interface AgentJobResult<T> {
  result: T;
  stop: StopReason;
  /** The usage includes that of tries that were interrupted or ended in an error. */
  usage: Usage;
}

/** Runs jobs with one agent, within a budget. A maker or a study that needs an agent is given one of these. */
export interface AgentJobRunner {
  who: Pick<Contestant, "agent" | "model" | "effort">;
  /** A digest of all that could change the results: the agent, its settings and its budget. */
  terms: string;
  /** A failure of ours or of the provider is thrown, and never stored as a result. */
  perform<T>(job: AgentJob<T>): Promise<AgentJobResult<T>>;
  /** Returns what all the jobs in this runner's folder have cost, whichever agent did them. */
  spent(): Promise<Usage>;
}

/** The limit in dollars is reached. Finished jobs are kept. */
export class OutOfFunds extends BranchmarkError {
  override name = "OutOfFunds";
}
