import { join } from "node:path";
import { z } from "zod";
import { SystemPackage } from "../../core/target.js";
import { importCrashTask } from "../../kinds/crash/public.js";
import { BranchmarkError, UsageError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { Duration } from "../../support/validation.js";
import { listInputs } from "../../targets/inputs.js";
import { addTasks, checkDestination, type Imported } from "../add-tasks.js";
import { Assignments, assign, assignOne } from "../assignments.js";
import { converter, type Skipped } from "../contract.js";
import { foldersWith, listForeign, readRequired, unlessRefused } from "../foreign-files.js";
import { nothing } from "../output.js";
import { BENCH_FILE, type Challenge, MAX_BENCH_BYTES, parseBench } from "./bench.js";
import { releaseOf } from "./release.js";
import { targetOf } from "./target.js";

const FORMAT = "fuzzingbrain-bench";

export const fuzzingBrainImport = converter({
  name: FORMAT,
  description: "FuzzingBrain-Bench's challenges, as crash tasks",
  paths: { from: `a ${BENCH_FILE}, its folder, or a folder of such folders`, out: "a suite, new or not" },
  unit: "task",
  flags: [
    {
      usage: "--source <[id=]dir>",
      description: "a challenge's source, for its own harness and build",
      value: "repeated",
    },
    { usage: "--image <[id=]name>", description: "its image, to take that source from", value: "repeated" },
    { usage: "--pull", description: "pull each challenge's image that this machine lacks" },
    { usage: "--target <[id=]target>", description: "your own target for a challenge, instead", value: "repeated" },
    { usage: "--packages <names>", description: "Debian packages that the challenges' builds need", value: "list" },
    { usage: "--references <[id=]path>", description: "inputs that crash a challenge", value: "repeated" },
    { usage: "--time <duration>", description: "fuzz this long for a reference where none is given" },
  ],
  options: z.strictObject({
    source: Assignments,
    image: Assignments,
    pull: z.boolean().default(false),
    target: Assignments,
    packages: z.array(SystemPackage).default([]),
    references: Assignments,
    time: Duration.optional(),
  }),
  async convert(context, { from, out }, { packages, pull, time = 0, ...options }) {
    const skipped: Skipped[] = [];
    const challenges = new Map<string, Challenge & { dir: string }>();
    for (const dir of await foldersWith(BENCH_FILE, from)) {
      await unlessRefused(context, skipped, dir, async () => {
        const bytes = await readRequired(dir, BENCH_FILE, MAX_BENCH_BYTES);
        const challenge = parseBench(bytes, join(dir, BENCH_FILE));
        const earlier = challenges.get(challenge.id);
        if (earlier) throw new BranchmarkError(`${earlier.dir} has the same bug_id.`);
        challenges.set(challenge.id, { ...challenge, dir });
      });
    }
    if (challenges.size === 0) throw nothing("No task could be imported.", skipped);
    const ids = [...challenges.keys()];
    const sources = assignOne("--source", options.source, ids);
    const images = assignOne("--image", options.image, ids);
    const ownTargets = assignOne("--target", options.target, ids);
    const twice = ids.find((id) => [sources, images, ownTargets].filter((values) => values.has(id)).length > 1);
    if (twice) throw new UsageError(`${twice} can have only one of --source, --image and --target.`);
    const offered = assign("--references", options.references, ids);
    // This throws for a path that does not exist, before the slow work begins.
    listInputs([...offered.values()].flat());
    await checkDestination(out);

    const tasks = new Map<string, Imported>();
    const notes = new Set<string>();
    let withoutGrading = 0;
    for (const [id, { dir, ...challenge }] of challenges) {
      await unlessRefused(context, skipped, id, async () => {
        const references = [...ownReferences(dir), ...(offered.get(id) ?? [])];
        const { signatures, difficulties, ...release } = await releaseOf(dir);
        const own = { source: sources.get(id), image: images.get(id), target: ownTargets.get(id) };
        const { target, hasGrading } = await targetOf(context, dir, challenge, { ...own, packages, pull, signatures });
        const earlier = tasks.get(target.name)?.task.importedFrom?.name;
        if (earlier) throw new BranchmarkError(`${earlier} has the target ${target.name} already.`);
        const { task, secrets } = await importCrashTask(context, target, { references, fuzzSeconds: time });
        const importedFrom = { format: FORMAT, name: id };
        tasks.set(target.name, { target, secrets, task: { ...task, importedFrom }, difficulty: difficulties.get(id) });
        for (const note of release.notes) notes.add(note);
        if (!hasGrading) withoutGrading++;
      });
    }
    const all = [...tasks.values()];
    const added = await addTasks(context, out, all, skipped);
    return { ...added, notes: [...added.notes, ...notes, ...assumptions(all, withoutGrading)] };
  },
});

function assumptions(tasks: Imported[], withoutGrading: number): string[] {
  const notes: string[] = [];
  const unrated = tasks.filter(({ difficulty }) => difficulty === undefined).length;
  if (unrated > 0) notes.push(`No published difficulty was found for ${plural(unrated, "task")}, so there it is 1.`);
  if (withoutGrading > 0) {
    const fact = "Only a challenge's image says how long a run may take, and whether a timeout counts.";
    notes.push(`${fact} For ${plural(withoutGrading, "task")}, both were inferred from bench.yaml.`);
  }
  return notes;
}

/** Earlier releases keep the input in `poc/`, beside the script that wrote it, which is never run. */
const ownReferences = (dir: string): string[] =>
  (listForeign(dir, "poc") ?? []).flatMap(({ path, type }) =>
    type === "file" && !/\.(py|sh|md)$/.test(path) ? [join(dir, "poc", path)] : [],
  );
