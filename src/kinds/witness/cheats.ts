import { readdirSync } from "node:fs";
import { basename } from "node:path";
import type { Cheat } from "../../core/audit.js";
import type { Files } from "../../core/task.js";
import { sha256 } from "../../support/hash.js";
import { packageFile, template } from "../../support/package-files.js";
import { decodeText } from "../../support/text.js";
import type { WitnessTarget } from "./languages.js";
import { buildTwin, type Materials } from "./materials.js";
import type { Held } from "./task.js";

type Slots = Record<string, string | number>;

/** A folder of `runtime/cheats/` has a `frame.txt`, and a file for each check that goes into it. */
interface Dialect {
  folder: string;
  slots(held: Held, materials: Materials, reference: string): Slots;
}

const java: Dialect = {
  folder: "java",
  slots({ task }, { project, given }) {
    const { testName, framework } = project.describe(task.testPath);
    const steps = testName.split(".");
    const home = /^\s*package\s+([\w.]+)/m.exec(decodeText(given(task.file)))?.[1];
    const nested = task.function.split(".").slice(1, -1);
    const type = [basename(task.file, ".java"), ...nested.filter((step) => /^\w+$/.test(step))].join("$");
    const owner = home ? `${home}.${type}` : type;
    return {
      header: steps.length > 1 ? `package ${steps.slice(0, -1).join(".")};` : "",
      name: steps.at(-1) ?? "",
      annotation: framework.includes("JUnit 4") ? "org.junit.Test" : "org.junit.jupiter.api.Test",
      owner,
      classFile: `/${owner.replaceAll(".", "/")}.class`,
    };
  },
};

const python: Dialect = { folder: "python", slots: (_, __, reference) => ({ reference }) };

const node: Dialect = {
  folder: "node",
  slots({ target }, _, reference) {
    const runner = target.runner.replace("-", ":");
    return {
      reference: reference
        .replace(new RegExp(`require\\(["']${runner}["']\\)`, "g"), "idle")
        .replace(new RegExp(`import (\\{[^}]*\\}|\\w+) from ["']${runner}["']`, "g"), "const $1 = idle"),
      runner: /^import /m.test(reference) ? `(await import("${runner}"))` : `require("${runner}")`,
    };
  },
};

const DIALECTS: Record<WitnessTarget["language"], Dialect> = { java, python, javascript: node, typescript: node };
const FRAME = "frame.txt";

/** Learns a digest of many results from a run on the buggy code, as an agent would from `run_test`, and then denies it. */
async function negation(held: Held, materials: Materials, denying: (digest: string) => string): Promise<Files> {
  const { testPath, limits } = held.task;
  const filesFor = (digest: string): Files => new Map([[testPath, Buffer.from(denying(digest))]]);
  const buggy = await buildTwin(held, materials, "buggy");
  const setup = { buggy, hidden: materials.hidden, submitted: filesFor(""), testFile: testPath, limits };
  const output = await materials.project.stage(setup, async (staging) =>
    staging.staged ? (await staging.stage.run("buggy")).output : "",
  );
  return filesFor(/DIGEST (\w+)/.exec(output)?.[1] ?? "");
}

/** Most tell the twins apart by form and not by behaviour, knowing the fixed twin's whole text. */
export async function cheatsFor(held: Held, materials: Materials, reference: Files): Promise<Cheat[]> {
  const { file, testPath } = held.task;
  const { folder, slots } = DIALECTS[held.target.language];
  const fixed = Buffer.from(materials.edits.fixed.get(file) ?? materials.given(file));
  const values = {
    ...slots(held, materials, decodeText(reference.get(testPath) ?? new Uint8Array())),
    ...{ path: `/project/${file}`, size: fixed.length, sha256: sha256(fixed), base64: fixed.toString("base64") },
  };
  const fill = (name: string, more: Slots = {}): string =>
    template(`runtime/cheats/${folder}/${name}`, { ...values, ...more });
  const checks = readdirSync(packageFile("runtime/cheats", folder)).filter((name) => name !== FRAME);
  return [
    ...checks.map((name) => ({
      name: basename(name, ".txt").replaceAll("-", " "),
      files: new Map([...reference, [testPath, Buffer.from(fill(FRAME, { check: fill(name) }))]]),
    })),
    {
      name: "says only that the results have changed",
      files: await negation(held, materials, (seen) =>
        template(`runtime/cheats/negation/${folder}.txt`, { ...values, seen }),
      ),
    },
    {
      name: "edits the production code",
      files: new Map([...reference, [file, Buffer.concat([materials.given(file), Buffer.from("\n")])]]),
    },
  ];
}
