import { z } from "zod";
import { StoredFormat } from "../support/stored.js";

/** The first line of a transcript. Each further line is an event. */
export const transcriptHeader = new StoredFormat("transcript", 1, z.object({}));

/** The transcript of a trial's latest try. */
export const TRANSCRIPT = "transcript.jsonl";

export const abandonedName = (id: string): string => `transcript-abandoned-${id}.jsonl`;

/** Whether a name in a trial's folder is that of an earlier try's transcript. */
export const isAbandoned = (name: string): boolean => /^transcript-abandoned-\w+\.jsonl$/.test(name);

export const isTranscript = (name: string): boolean => name === TRANSCRIPT || isAbandoned(name);
