import { join } from "node:path";
import { z } from "zod";
import type { Context } from "../../../core/context.js";
import { StoredFormat } from "../../../support/stored.js";
import { copyTree, listTree } from "../../../support/tree.js";
import { JavaProject } from "../definition.js";
import { refusePasswords } from "./passwords.js";

const ANSWER_FILE = "answer.json";

/** What a build tool said about a project. */
const Answer = z.object({
  project: JavaProject,
  /** What the user is told each time. */
  notes: z.array(z.string()),
  /** Whether a module is left out only because a download failed. */
  isProvisional: z.boolean(),
});
export type Answer = z.infer<typeof Answer>;

const formatOf = (tool: string): StoredFormat<Answer> => new StoredFormat(`${tool.toLowerCase()}-answer`, 2, Answer);

export interface NewAnswer extends Answer {
  /** Those of the user's settings. */
  passwords: string[];
}

export interface Question {
  tool: "Maven" | "Gradle";
  source: string;
  /** Of everything that the answer depends on. */
  digest: string;
  /** Writes the answer's other files into `folder`. */
  ask(folder: string): Promise<NewAnswer>;
}

/** Asks a build tool unless its answer is cached, and copies the answer's files into `bundle`. */
export async function answerInto(context: Context, question: Question, bundle: string): Promise<JavaProject> {
  const dir = await cachedAnswer(context, question);
  const files = listTree(dir, ({ path }) => path !== ANSWER_FILE);
  await copyTree(dir, bundle, files);
  const { project, notes } = await formatOf(question.tool).read(join(dir, ANSWER_FILE));
  for (const text of notes) context.progress({ type: "note", text });
  return project;
}

/** The folder of the answer. A provisional one serves only the call that got it, and the next call asks again. */
async function cachedAnswer(context: Context, { tool, source, digest, ask }: Question): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    let isNew = false;
    const key = `${digest.slice(0, 32)}-${attempt}`;
    const dir = await context.cache.entry(`${tool.toLowerCase()}-answers`, key, async (folder) => {
      isNew = true;
      const { passwords, ...answer } = await ask(folder);
      await formatOf(tool).write(join(folder, ANSWER_FILE), answer);
      // The answer goes into suites, so no password of the user's settings may have got into it.
      refusePasswords(passwords, { tool, answer: folder, source });
    });
    if (isNew) return dir;
    const { isProvisional } = await formatOf(tool).read(join(dir, ANSWER_FILE));
    if (!isProvisional) return dir;
  }
}
