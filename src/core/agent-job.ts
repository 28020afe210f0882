import type { z } from "zod";
import { BranchmarkError } from "../support/errors.js";
import type { Assignment, Budget, StopReason, Usage } from "./agent.js";
import type { Contestant } from "./trial.js";

/** Work for an agent outside a trial, such as injecting a bug or judging a patch. */
export interface AgentJob<T> {
  /** Safe as a file's name. It stands for the work: a job whose id was finished before is not paid for again. */
  id: string;
  /** For what `collect` returns, which is stored as JSON. */
  result: z.ZodType<T>;
  /** `dir` is empty, and lasts as long as the job. */
  begin(dir: string, budget: Budget): Promise<AgentJobSetup<T>>;
}

export interface AgentJobSetup<T> extends Pick<Assignment, "brief" | "tools" | "workspace" | "answer"> {
  collect(): Promise<T>;
}

export interface AgentJobResult<T> {
  result: T;
  stop: StopReason;
  /** With that of tries that were interrupted or ended in an error. */
  usage: Usage;
}

/** An agent with its budget and its accounts, as a kind or a study is handed one. */
export interface AgentJobRunner {
  who: Pick<Contestant, "agent" | "model" | "effort">;
  /** Changes with all that could change its results. */
  terms: string;
  /** A failure of ours or of the provider is thrown, and never stored as a result. */
  perform<T>(job: AgentJob<T>): Promise<AgentJobResult<T>>;
  /** By every agent that has kept its accounts in the same folder. */
  spent(): Promise<Usage>;
}

/** The limit in dollars is reached. Finished jobs are kept. */
export class OutOfFunds extends BranchmarkError {
  override name = "OutOfFunds";
}
