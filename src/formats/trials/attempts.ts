import type { Trial } from "../../core/trial.js";
import { trialDir } from "../../runs/store.js";
import { isAbandoned, TRANSCRIPT } from "../../runs/transcript-format.js";
import { listIfPresent } from "../../support/files.js";
import { type Conversation, readConversations } from "./events.js";

export interface StoredAttempt extends Conversation {
  /** Unique in its trial, and fit for a file's name. */
  name: string;
  /** Whether it was interrupted and set aside. It then has no grade of its own. */
  abandoned: boolean;
}

async function attemptsIn(dir: string, file: string): Promise<StoredAttempt[]> {
  const setAside = /abandoned-\w+/.exec(file)?.[0];
  const conversations = await readConversations(dir, file);
  // A trial can fail before its first attempt begins.
  if (conversations.length === 0 && !setAside) conversations.push({ attempt: 1, events: [] });
  return conversations.map((conversation, index) => {
    const name = `${setAside ?? "trajectory"}${index === 0 ? "" : `-${index + 1}`}`;
    // An attempt is begun again after a stop that left no checkpoint.
    const wasBegunAgain = conversations.slice(index + 1).some(({ attempt }) => attempt === conversation.attempt);
    return { ...conversation, name, abandoned: wasBegunAgain || setAside !== undefined };
  });
}

/** The attempts of a trial's latest try. */
export const latestAttempts = (run: string, { id }: Trial): Promise<StoredAttempt[]> =>
  attemptsIn(trialDir(run, id), TRANSCRIPT);

/** The attempts of all its tries. */
export async function allAttempts(run: string, trial: Trial): Promise<StoredAttempt[]> {
  const dir = trialDir(run, trial.id);
  const attempts = await latestAttempts(run, trial);
  for (const file of (await listIfPresent(dir)).filter(isAbandoned)) attempts.push(...(await attemptsIn(dir, file)));
  return attempts;
}
