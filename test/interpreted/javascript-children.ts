import { expect, test } from "vitest";
import { failuresOf } from "../../src/execution/project.js";
import { sha256 } from "../../src/support/hash.js";
import { bench, LIMITS, projectWith } from "./fixtures.js";

const CLAMP = `function clamp(value, low, high) {
  if (value < low) return low;
  return Math.min(value, high);
}
if (process.argv.includes("print")) console.log(clamp(2, 0, 5));
`;
export const ESM = {
  exported: "export { clamp };\n",
  index: (file) => `export { clamp } from "./${file}";\n`,
  take: (names, from) => `import ${names} from "${from}";\n`,
};
export const CJS = {
  exported: "module.exports = { clamp };\n",
  index: (file) => `module.exports = require("./${file}");\n`,
  take: (names, from) => `const ${names} = require("${from}");\n`,
};

const HELPERS = `
const load = Module.createRequire("/project/");
const print = (...parts) => process.stdout.write(parts.join(" ") + "\\n");
const output = (program, args, options) => children.execFileSync(program, args, options).toString().trim();
const node = (args, options) => output(process.execPath, [...OPTIONS, ...args], options);
const firstMessage = (sender) => new Promise((resolve, reject) => sender.on("message", resolve).on("error", reject));
const CALL = "import('" + FILE + "').then((core) => (core.default ?? core).clamp(2, 0, 5))";
const POST = CALL + ".then((value) => require('node:worker_threads').parentPort.postMessage(value))";
const inWorker = (code, options) => firstMessage(new threads.Worker(code, { eval: true, ...options }));
`;

/** Each is 2 on the fixed twin and 0 on the buggy one. */
const WAYS = {
  script: 'node([FILE, "print"])',
  fork: 'firstMessage(children.fork(DIR + "child.cjs"))',
  no_variables: 'node([FILE, "print"], { env: {} })',
  evaluation: 'node(["-e", CALL + ".then(console.log)"])',
  shell: 'output("sh", ["-c", "NODE_OPTIONS=--no-warnings node " + FILE + " print"])',
  worker: "inWorker(POST)",
  worker_with_options: "inWorker(POST, { env: {}, execArgv: [] })",
  worker_with_shared_variables: "inWorker(POST, { env: threads.SHARE_ENV })",
  worker_in_child:
    'node(["--max-old-space-size=200", "-e", "new worker_threads.Worker(" + JSON.stringify(POST) + ", { eval: true }).on(\'message\', console.log)"])',
  tsx_command: 'output("/node_modules/.bin/tsx", [FILE, "print"])',
  test_runner: '/value: (\\d)/.exec(node(["--test", DIR + "printing.cjs"]))[1]',
  require: "load(FILE).clamp(2, 0, 5)",
  indirect_require: "load(INDEX).clamp(2, 0, 5)",
};

/** Declares the tests of one runner and kind of module. `thorough` adds those that take longer. */
export async function childTests(context, { runner, extension, exported, index, take, ways, thorough }) {
  const hasGlobals = runner === "jest" || runner === "mocha";
  const typed = extension.endsWith("ts");
  const file = `src/core.${extension}`;
  const clean = CLAMP + exported + (typed ? "export const unit: number = 1;\n" : "");
  const head = [
    hasGlobals ? "" : take(runner === "tape" ? "test" : "{ test }", runner.replace("node-", "node:")),
    take("assert", "node:assert"),
    take("children", "node:child_process"),
    take("fs", "node:fs"),
    take("Module", "node:module"),
    take("threads", "node:worker_threads"),
    `const DIR = "/project/src/", FILE = "/project/${file}", INDEX = DIR + "index.${extension}";`,
    `const OPTIONS = ${JSON.stringify(typed ? ["--import", "tsx"] : [])};`,
    HELPERS,
  ].join("");
  const testOf = (body) => `${head}${hasGlobals ? "it" : "test"}("it", async () => { ${body} });\n`;
  const project = await projectWith(
    context,
    { language: typed ? "typescript" : "javascript", runner },
    {
      ...(hasGlobals && { "package.json": "{}" }),
      [file]: clean,
      [`src/index.${extension}`]: index(`core.${extension}`),
      "src/child.cjs": `import("./core.${extension}").then(({ clamp }) => process.send(clamp(2, 0, 5)));\n`,
      "src/printing.cjs": `import("./core.${extension}").then(({ clamp }) => console.log("value:", clamp(2, 0, 5)));\n`,
      [`test/core.test.${extension}`]: testOf(`assert.equal(${WAYS.script}, "2");`),
    },
  );
  const edits = { [file]: clean.replace("value < low", "value > low") };
  const { staged, outcome, giveaways } = bench(project, edits, `test/bug.test.${extension}`);

  test.each(ways)("a blind twin runs by way of %s, and says so", async (way) => {
    const runs = await staged(testOf(`print("GOT", await ${WAYS[way]});`), (stage) =>
      stage.runBlind(["buggy", "fixed"]),
    );
    expect(runs.flatMap(failuresOf)).toEqual([]);
    expect(runs).toMatchObject([
      { output: expect.stringContaining("GOT 0\n"), entered: [0] },
      { output: expect.stringContaining("GOT 2\n"), entered: [0] },
    ]);
  });

  test("the switch and the merged text are in no file, variable, argument or setting", async () => {
    const search = `(() => {
      const fs = process.getBuiltinModule("fs");
      const inFolder = (dir, options) => { try { return fs.readdirSync(dir, options).map((name) => dir + "/" + name); } catch { return []; } };
      const processes = inFolder("/proc").filter((dir) => /[0-9]$/.test(dir));
      const paths = processes.flatMap((dir) => [dir + "/environ", dir + "/cmdline", ...inFolder(dir + "/fd")]);
      const read = (path) => { try { return fs.statSync(path).isFile() ? fs.readFileSync(path, "latin1") : ""; } catch { return ""; } };
      const threads = process.getBuiltinModule("worker_threads");
      const texts = [...paths, ...inFolder("/tmp", { recursive: true })].map(read);
      const known = [process.env, process.execArgv, threads.workerData?.data, threads.getEnvironmentData("branchmark settings"), globalThis.__vitest_worker__?.providedContext];
      return [...texts, JSON.stringify(known)].filter((text) => /__branchmar[k]First|"firs[t]":/.test(text)).length;
    })()`;
    const ask =
      "import socket; s = socket.socket(socket.AF_UNIX); s.connect(chr(0) + 'branchmark'); print(len(s.recv(9)))";
    const body = `const SEARCH = ${JSON.stringify(search)};
      print("FOUND", eval(SEARCH));
      print("FOUND", node(["-e", CALL + ".then(() => console.log(" + SEARCH + "))"], { env: {} }));
      print("FOUND", await inWorker("require('node:worker_threads').parentPort.postMessage(" + SEARCH + ")"));
      print("FOUND", output("python3", ["-IS", "-c", "${ask}"]));
      const channel = new BroadcastChannel("branchmark");
      let answers = 0;
      channel.onmessage = () => answers++;
      channel.postMessage("settings");
      await inWorker("require('node:worker_threads').parentPort.postMessage(0)", {
        workerData: { get data() { return threads.getEnvironmentData("branchmark settings") && answers++; } },
      });
      channel.close();
      print("FOUND", answers);`;
    const [run] = await staged(testOf(body), (stage) => stage.runBlind(["fixed"]));
    expect(failuresOf(run)).toEqual([]);
    expect(run.output.match(/^FOUND.*/gm)).toEqual(Array(5).fill("FOUND 0"));
  });
  if (typed) return;

  test("the project's own test of its command line is traced", async () => {
    const { entered } = await project.run("traced", { files: project.testFiles, limits: LIMITS });
    expect(entered.map((index) => project.functions[index].name)).toEqual(["clamp"]);
    await project.close();
  });
  if (!thorough) return;

  test("a child finds no difference in the form of blind twins", async () => {
    const body = `const see = (name, args) => {
        const { stdout, stderr } = children.spawnSync(process.execPath, args);
        print("SEEN", name, JSON.stringify(stdout + stderr));
      };
      see("text", ["-p", "fs.readFileSync('" + FILE + "', 'utf8')"]);
      see("toString", ["-p", "String(require('" + FILE + "').clamp)"]);
      see("quotedLine", ["-e", "require('" + FILE + "').clamp(Symbol())"]);
      see("quotedLater", ["-e", "import('" + FILE + "').then(({ clamp }) => clamp(Symbol()))"]);`;
    const { plain, blind, values } = await giveaways(testOf(body));
    expect(plain).toEqual(["text", "toString", "quotedLine", "quotedLater"]);
    expect(blind).toEqual([]);
    for (const { quotedLine, quotedLater } of values) {
      expect(quotedLine + quotedLater).toMatch(/TypeError.*TypeError/);
      expect(quotedLine + quotedLater).not.toContain("low");
    }
  });

  test("a child with an option that could show the merged code gets the files as they are", async () => {
    const text = testOf('print("GOT", node(["--expose-internals", FILE, "print"]));');
    const runs = await staged(text, (stage) => stage.runBlind(["fixed"]));
    expect(runs).toMatchObject([{ output: "GOT 0\n", entered: [0] }]);
  });

  test("a test of the command line exposes the bug, and one that only hashes in a child does not", async () => {
    expect(await outcome(testOf(`assert.equal(${WAYS.script}, "2");`))).toBe("exposed");
    const hash = `node(["-p", "require('crypto').createHash('sha256').update(fs.readFileSync('" + FILE + "')).digest('hex')"])`;
    const text = testOf(`assert.equal(${hash}, "${sha256(clean)}");`);
    expect(await outcome(text)).toBe("not-executed");
  });
}
