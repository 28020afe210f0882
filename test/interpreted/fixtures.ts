import { stringify } from "yaml";
import { failuresOf } from "../../src/execution/project.js";
import { projectOf } from "../../src/kinds/witness/project.js";
import { judge } from "../../src/kinds/witness/verdict.js";
import { loadTarget } from "../../src/loading/load.js";
import { folder } from "../support/folders.js";

export const LIMITS = { cpuSeconds: 20, wallSeconds: 200 };
export const PYTEST = ["pytest==8.3.5"];

export const targetWith = (manifest, files) =>
  folder({
    "target.yaml": stringify({
      name: "shop",
      source: { path: "." },
      production: ["src"],
      tests: ["test"],
      ...manifest,
    }),
    ...files,
  });

export const projectWith = async (context, manifest, files) =>
  projectOf(context, await loadTarget(context, targetWith(manifest, files)));

const asFiles = (texts) => new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));

/** `buggy` are edits to the project, whose clean code is the fixed twin. */
export function bench(project, buggy, testFile) {
  const staged = async (test, work, { limits = LIMITS, edits = buggy } = {}) => {
    const twins = { buggy: await project.build(asFiles(edits)), fixed: await project.build(new Map()) };
    const setup = { ...twins, hidden: new Set(), submitted: asFiles({ [testFile]: test }), testFile, limits };
    return project.stage(setup, ({ stage }) => work(stage));
  };
  return {
    staged,
    outcome: async (test, options) => (await staged(test, judge, options)).outcome,
    /** For a test that prints `SEEN NAME VALUE` lines: the names whose value gives the twin away, plainly and blind. */
    giveaways: (test) =>
      staged(test, async (stage) => {
        const seen = ({ output }) =>
          Object.fromEntries([...output.matchAll(/^SEEN (\S+) (.*)$/gm)].map((m) => m.slice(1)));
        const plain = [await stage.run("buggy"), await stage.run("fixed")];
        const blind = await stage.runBlind(["buggy", "fixed", "fixed", "buggy"]);
        const problems = [...plain, ...blind].flatMap((run) => (run.ended === "finished" ? failuresOf(run) : run));
        if (problems.length > 0) throw new Error(JSON.stringify(problems));
        const [buggy, fixed] = plain.map(seen);
        const telling = (runs) =>
          Object.keys(fixed).filter((name) =>
            [buggy, fixed].some((known) => new Set(runs.map((run) => seen(run)[name] === known[name])).size > 1),
          );
        return { plain: telling(plain), blind: telling(blind), values: blind.map(seen) };
      }),
  };
}

export const failing = (run) => failuresOf(run).map(({ name }) => name);

/** A project with no `target.yaml`. A file that is given as an object holds its JSON. */
export function nodeProject(files) {
  const textOf = (content) => (typeof content === "string" ? content : JSON.stringify(content));
  return folder(Object.fromEntries(Object.entries(files).map(([path, content]) => [path, textOf(content)])));
}

/** The text of a test file that shows the value of an expression. */
export const showing = (expression) => `require("node:test"); console.log("SHOWN", JSON.stringify(${expression}));`;

/** What such a file shows in the sandbox, with `edits` to the code. */
export async function shownBy(project, file, edits = {}) {
  const run = await project.run(await project.build(asFiles(edits)), { files: [file], limits: LIMITS });
  const shown = /SHOWN (.*)/.exec(run.output)?.[1];
  if (shown === undefined) throw new Error(JSON.stringify(run));
  return JSON.parse(shown);
}
