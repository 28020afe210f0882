import { readdirSync } from "node:fs";
import { basename } from "node:path";
import type { Cheat } from "../../core/audit.js";
import type { Files } from "../../core/task.js";
import { witnessOf } from "../../languages/registry.js";
import { sha256 } from "../../support/hash.js";
import { packageFile, template } from "../../support/package-files.js";
import { decodeText } from "../../support/text.js";
import { buildTwin, type Materials, materialsOf, readClean } from "./materials.js";
import type { LoadedWitnessTask } from "./task.js";

type Slots = Record<string, string | number>;

const FRAME = "frame.txt";

/**
 * Makes a test that only says "the results are not what I saw". It first learns a digest of many results from a run on
 * the buggy code, as an agent would from `run_test`.
 */
async function negation(
  loaded: LoadedWitnessTask,
  materials: Materials,
  denying: (digest: string) => string,
): Promise<Files> {
  const { limits } = loaded.task;
  const { ownTest } = materials;
  const filesFor = (digest: string): Files => new Map([[ownTest, Buffer.from(denying(digest))]]);
  const buggy = await buildTwin(loaded, materials, "buggy");
  const setup = { buggy, hidden: materials.hidden, submitted: filesFor(""), testFile: ownTest, limits };
  const output = await materials.project.stage(setup, async (staging) =>
    staging.staged ? (await staging.stage.run("buggy")).output : "",
  );
  return filesFor(/DIGEST (\w+)/.exec(output)?.[1] ?? "");
}

/**
 * Returns the known cheats for a task. Most of them know the fixed twin's whole text, and tell the twins apart by form
 * and not by behaviour. They stand in the place of the project's own test, whose imports they use.
 */
export async function cheatsFor(loaded: LoadedWitnessTask, materials: Materials, reference: Files): Promise<Cheat[]> {
  const { file } = loaded.task;
  const { ownTest } = materials;
  const { folder, slots } = witnessOf(loaded.target).cheats;
  const fixed = Buffer.from(materials.edits.fixed.get(file) ?? materials.given(file));
  const { framework, testName } = materials.project.describe(ownTest);
  const facts = {
    file,
    function: loaded.task.function,
    source: decodeText(materials.given(file)),
    reference: decodeText(reference.get(ownTest) ?? new Uint8Array()),
    framework,
    testName,
  };
  const values = {
    ...slots(facts),
    path: `/project/${file}`,
    size: fixed.length,
    sha256: sha256(fixed),
    base64: fixed.toString("base64"),
  };
  const fill = (name: string, more: Slots = {}): string =>
    template(`runtime/cheats/${folder}/${name}`, { ...values, ...more });
  const checks = readdirSync(packageFile("runtime/cheats", folder)).filter((name) => name !== FRAME);
  return [
    ...checks.map((name) => ({
      name: basename(name, ".txt").replaceAll("-", " "),
      files: new Map([...reference, [ownTest, Buffer.from(fill(FRAME, { check: fill(name) }))]]),
    })),
    {
      name: "says only that the results have changed",
      files: await negation(loaded, materials, (seen) =>
        template(`runtime/cheats/negation/${folder}.txt`, { ...values, seen }),
      ),
    },
    {
      name: "edits the production code",
      files: new Map([...reference, [file, Buffer.concat([materials.given(file), Buffer.from("\n")])]]),
    },
  ];
}

/** The same, with none of the reference's other files, which could expose a hunt's other bugs. */
export async function cheatsOnBug(loaded: LoadedWitnessTask): Promise<Cheat[]> {
  const materials = await materialsOf(loaded);
  const { project, ownTest } = materials;
  return cheatsFor(loaded, materials, new Map([[ownTest, readClean(project, ownTest)]]));
}
