// What the server and the offline file hand to the page.
import type { Exhibit } from "../../core/evidence.js";
import type { Sampling } from "../analysis/figures.js";
import type { Dataset } from "../dataset.js";

/** A transcript's line. Its other fields depend on its type, and a later Branchmark may add types. */
export type StoredEvent = { type: string; at?: string } & Record<string, unknown>;

export interface ShownTranscript {
  name: string;
  events: StoredEvent[];
}

export interface ShownFile {
  path: string;
  size: number;
  /** Its first bytes, in Base64. */
  start: string;
}

export interface ShownAttempt {
  number: number;
  /** Left out until the attempt is graded. */
  verdict?: { outcome: string; passed: boolean; reward: number; stop: string; seconds: number; refused?: string };
  files: ShownFile[];
  exhibits: Exhibit[];
}

/** All of this can hold answers. */
export interface TrialDetail {
  error?: string;
  /** The transcript of the last try comes first, and then those of earlier tries. */
  transcripts: ShownTranscript[];
  attempts: ShownAttempt[];
  /** What is missing or cut short. */
  problems: string[];
}

export interface Replay {
  /** For each attempt. */
  exhibits: Exhibit[][];
  problem?: string;
}

export interface OfflineData {
  dataset: Dataset;
  sampling: Sampling;
  /** By `RUN/TRIAL`. Left out unless answers were asked for. */
  trials?: Record<string, { detail: TrialDetail; replay: Replay }>;
}
