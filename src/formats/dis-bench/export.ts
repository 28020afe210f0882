import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { branchKey } from "../../execution/coverage/sites.js";
import { ReachTask } from "../../kinds/reach/public.js";
import { DEFINITION_FILE, definitionFormat } from "../../loading/bundle.js";
import { Suite } from "../../suites/suite.js";
import { groupBy } from "../../support/collections.js";
import { plural } from "../../support/text.js";
import { folderOf, inView } from "../../targets/source-view.js";
import { converter } from "../contract.js";
import { refuseKeysIn } from "../keys.js";
import { createFile, nothing } from "../output.js";

export const disBenchExport = converter({
  name: "dis-bench",
  description: "a suite's reach tasks as DIS-Bench's rows, without their references",
  paths: { from: "a suite", out: "a new JSONL file" },
  unit: "task",
  flags: [],
  options: z.strictObject({}),
  async convert(context, { from, out }) {
    const suite = await Suite.open(from);
    await refuseKeysIn(context, suite);
    const all = await suite.tasks();
    const tasks = all.filter(({ kind }) => kind === "reach").map((task) => ReachTask.parse(task));
    const skipped = all.flatMap(({ id, kind }) =>
      kind === "reach" ? [] : [{ what: id, reason: `DIS-Bench has no ${kind} tasks` }],
    );
    if (tasks.length === 0) throw nothing(`${from} has no reach task.`, skipped);

    const lines: string[] = [];
    for (const [name, own] of groupBy(tasks, ({ target }) => target)) {
      const definition = await definitionFormat.read(join(from, "targets", name, DEFINITION_FILE));
      const branchKeys = new Set(own.map(({ branch }) => branchKey(branch)));
      const siteIds = new Map([...branchKeys].map((key, index) => [key, index]));
      for (const { id, branch, direction, ...task } of own) {
        const { file, line, column } = branch.expansions[0] ?? branch;
        const row = {
          prog: name,
          src_site_id: siteIds.get(branchKey(branch)),
          to_take: Number(direction),
          source_location: `/${inView(definition, file)}:${line}:${column}`,
          branch: direction,
          format: definition.inputFormat ?? task.inputFormat ?? "",
          src_dir: `/src/${folderOf(definition)}`,
          branchmark: { version: 1, task: id, site: branchKey(branch) },
        };
        lines.push(`${JSON.stringify(row)}\n`);
      }
    }
    await createFile(out, (path) => writeFile(path, lines));
    const inMacros = tasks.filter(({ branch }) => branch.expansions.length > 0).length;
    const notes = ["src_site_id only numbers the branches of this file. It is no index into DIS-Bench's builds."];
    if (inMacros > 0) {
      const count = plural(inMacros, "task");
      notes.push(`In a macro: ${count}. source_location is the macro's use, and branchmark.site the branch.`);
    }
    return { ids: tasks.map(({ id }) => id), skipped, notes };
  },
});
