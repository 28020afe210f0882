import { z } from "zod";
import type { Trial } from "../../core/trial.js";
import { BranchmarkError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { converter } from "../contract.js";
import { createFile } from "../output.js";
import { asFunction } from "../tools.js";
import { latestAttempts } from "../trials/attempts.js";
import { ExportedRun, RUN_FLAGS, RunOptions } from "../trials/exported-run.js";
import { isBuiltin, ToolFinder } from "../trials/tool-finder.js";
import { withChatFile } from "./file.js";
import { ARGUMENT_FORMS, type ArgumentForm } from "./history.js";
import { replay } from "./replay.js";

const NOT_ONE_HISTORY = "its agent shortened its history or held several, so what the model saw is not known";

export const sftExport = converter({
  name: "sft",
  description: "a run's conversations as chat JSONL with tool definitions, for fine-tuning",
  paths: { from: "a run", out: "a new JSONL file" },
  unit: "trial",
  flags: [
    ...RUN_FLAGS,
    {
      usage: "--arguments <form>",
      description: "a tool call's arguments: object for chat templates (default), or text as in OpenAI's API",
    },
  ],
  options: RunOptions.extend({ arguments: z.enum(ARGUMENT_FORMS, "expected object or text").default("object") }),
  async convert(context, { from, out }, options) {
    const run = await ExportedRun.open(context, from, options);
    const finder = new ToolFinder(run);
    const counts = { rows: 0, failed: 0, cutShort: 0 };
    const written = await createFile(out, (path) =>
      withChatFile(context, path, (add) =>
        run.eachTrial(async (trial) => {
          const { rows, cutShort } = await rowsOf(run, finder, trial, options.arguments);
          for (const row of rows) await add(row);
          counts.rows += rows.length;
          counts.failed += rows.filter(({ passed }) => !passed).length;
          counts.cutShort += cutShort;
        }),
      ),
    );
    const notes = [`The file has ${plural(counts.rows, "row")}. Rows can hold the answers to their tasks.`];
    if (counts.failed > 0 && !options.where.passed)
      notes.push(
        `From attempts that did not pass: ${plural(counts.failed, "row")}. --where passed=true leaves those out.`,
      );
    if (counts.cutShort > 0) notes.push(`Cut short: ${plural(counts.cutShort, "attempt")}, where ${NOT_ONE_HISTORY}.`);
    return { ...written, notes: [...notes, ...finder.notes()] };
  },
});

async function rowsOf(run: ExportedRun, finder: ToolFinder, trial: Trial, form: ArgumentForm) {
  if (trial.model === null) throw new BranchmarkError("it called no model");
  if (trial.status === "error") throw new BranchmarkError("it ended in an error, and has no grade");
  const { id, task, target, kind, mode, agent, model } = trial;
  const rows = [];
  let cutShort = 0;
  for (const stored of await latestAttempts(run.dir, trial)) {
    const { attempt, events, abandoned } = stored;
    const graded = trial.attempts[attempt - 1];
    if (abandoned || !graded || !run.filter.keepsAttempt(trial, stored)) continue;
    const { histories, isWhole } = replay(events, isBuiltin(trial));
    if (!isWhole) cutShort++;
    if (histories.length === 0) continue;

    const tools = (await finder.find(trial, events)) ?? [];
    const { passed, outcome, reward, normalized } = graded.grade;
    const origin = { trial: id, task, target, kind, mode, agent, model, attempt };
    const ending = { stop: graded.stop, passed, outcome, reward, normalized };
    for (const [index, history] of histories.entries())
      rows.push({
        messages: history.messages(form),
        tools: tools.map(asFunction),
        ...origin,
        part: index + 1,
        ...ending,
      });
  }
  if (rows.length === 0) throw new BranchmarkError(cutShort > 0 ? NOT_ONE_HISTORY : "its model gave no reply");
  return { rows, cutShort };
}
