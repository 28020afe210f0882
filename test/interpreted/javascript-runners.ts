// What every JavaScript runner must do.
import { expect, test } from "vitest";
import { cheatsFor } from "../../src/languages/javascript/cheats.js";
import { runnerNamed } from "../../src/languages/javascript/runners/registry.js";
import { sha256 } from "../../src/support/hash.js";
import { template } from "../../src/support/package-files.js";
import { bench, failing, LIMITS, projectWith } from "./fixtures.js";

const CLEAN = `function total(count, price) {
  if (count >= 10) return (count * price() * 9) / 10;
  return count * price();
}
const scaler = (factor) => (value) => value * factor;
class Cart {
  size(items) {
    return items.length;
  }
}
`;
const BUGGY = CLEAN.replace("  if (count >= 10)", "  // Moved\n  // down.\n  if (count < 10)")
  .replace("value * factor", "value + factor")
  .replace("Cart {", "Cart {\n  spare() {}");

const NAMES = "{ total, scaler, Cart }";
export const ESM = { exported: `export ${NAMES};\n`, take: (names, from) => `import ${names} from "${from}";\n` };
export const CJS = {
  exported: `module.exports = ${NAMES};\n`,
  take: (names, from) => `const ${names} = require("${from}");\n`,
};
export const TYPED = { ...ESM, exported: `export ${NAMES};\nexport const unit: number = 1;\n` };

/** Declares the tests of one set-up. A runner whose tests import nothing has no `from`. `briefly` leaves out the slower tests. */
export async function runnerTests(context, setup) {
  const { runner, language, extension, from, exported, take, briefly, manifest, files } = setup;
  const file = `src/prices.${extension}`;
  const head = [
    from ? take(runner === "tape" ? "test" : "{ test }", from) : "",
    ...["assert", "fs", "crypto"].map((name) => take(name, name)),
    take(NAMES, `../${file}`),
  ].join("");
  const declare = from ? "test" : "it";
  const testOf = (body, name = "bug") => `${declare}("${name}", async () => { ${body} });\n`;
  const project = await projectWith(
    context,
    { language, runner, ...manifest },
    {
      ...files,
      [file]: CLEAN + exported,
      "dist/prices.js": CLEAN,
      [`test/prices.test.${extension}`]: [
        head,
        testOf("assert.equal(total(2, () => 10), 20);", "total (few)"),
        testOf("assert.equal(scaler(2)(3), 6);", "scales"),
        from ? 'test("later", { skip: true }, () => {});' : 'it.skip("later", () => {});',
        testOf("new Cart().size(null);", "null"),
      ].join("\n"),
    },
  );
  const edits = { [file]: BUGGY + exported };
  const { staged, outcome, giveaways } = bench(project, edits, `test/bug.test.${extension}`);

  test("traces each test, and runs a variant", async () => {
    const selection = { files: project.testFiles, limits: LIMITS };
    const run = await project.run("traced", selection);
    const names = ({ entered }) => entered.map((index) => project.functions[index].name);
    expect(run.tests.slice(0, 2).map((result) => [result.name, names(result)])).toEqual([
      ["total (few)", ["total"]],
      ["scales", ["scaler", "scaler.<anonymous>"]],
    ]);
    expect(run).toMatchObject({ skipped: 1, tests: [{}, {}, { name: "null", failure: { cause: "null" } }] });
    const variant = await project.build(new Map([[file, Buffer.from(edits[file])]]));
    const alone = await project.run(variant, { ...selection, only: "total (few)" });
    expect(alone.tests).toMatchObject([{ name: "total (few)", failure: { message: expect.stringContaining("18") } }]);
    await project.close();
  });

  test("each blind twin behaves as the plain one does, and says whether its own code ran", async () => {
    const text = head + testOf("new Cart().size([]);", "other") + testOf("assert.equal(total(2, () => 10), 20);");
    const runs = await staged(text, (stage) => stage.runBlind(["buggy", "fixed", "buggy"]));
    expect(runs.map(failing)).toEqual([["bug"], [], ["bug"]]);
    expect(runs[0].tests[0].entered).toEqual([]);
    expect(runs[0].entered).toEqual([0]);
  });
  if (briefly) return;

  test("blind twins differ in no part of their form", async () => {
    const views = {
      text: `fs.readFileSync("${file}", "utf8")`,
      time: `fs.statSync("${file}").mtimeMs`,
      toString: "Function.prototype.toString.call(total)",
      closure: "String(scaler(1))",
      members: "Object.getOwnPropertyNames(Cart.prototype)",
      stack: "stack.split('\\n').filter((line) => line.includes('src/prices'))",
      ...(runner !== "vitest" && { sites: "sites" }),
    };
    // The word that is sought in caches is split, since Jest also caches this test. It may cache the file that is on disk too.
    const body = `let stack, sites;
      total(2, () => { stack = new Error().stack; });
      Error.prepareStackTrace = (_, all) => all.filter((site) => /src.prices/.test(site.getFileName())).map((site) => site.getLineNumber());
      total(2, () => { sites = new Error().stack; });
      Error.prepareStackTrace = undefined;
      const see = (name, value) => process.stdout.write("SEEN " + name + " " + JSON.stringify(value) + "\\n");
      see("switch", typeof __branchmarkFirst);
      const isOtherCopy = (text) => text.includes("fac" + "tor") && !text.endsWith(${views.text});
      see("caches", fs.readdirSync("/tmp", { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile() && isOtherCopy(fs.readFileSync(entry.parentPath + "/" + entry.name, "utf8"))));
      ${Object.entries(views)
        .map(([name, view]) => `see("${name}", ${view});`)
        .join("\n")}`;
    const { plain, blind, values } = await giveaways(head + testOf(body));
    // Jest keeps in /tmp what it compiles from disk, which differs between plain twins as their files do.
    expect(plain.filter((name) => name !== "caches")).toEqual(Object.keys(views));
    expect(blind).toEqual([]);
    expect(values).toMatchObject(Array(4).fill({ switch: '"undefined"', caches: "[]", stack: "[]" }));
  });

  const hashed = `total(2, () => 1);
    assert.equal(crypto.createHash("sha256").update(fs.readFileSync("${file}")).digest("hex"), "${sha256(CLEAN + exported)}");`;
  test.each([
    ["runs the buggy function and asserts on the source's hash", hashed, "not-behavioural"],
    ["prints a failure and sets an exit code", 'console.log("not ok 1\\nFAIL"); process.exitCode = 1;', "not-exposed"],
    ["ends its process", "process.exit(1);", "crashed"],
    ["does not parse", "assert(", "compile-error"],
  ])("a test that %s scores nothing", async (_, body, expected) => {
    expect(await outcome(head + testOf(body))).toBe(expected);
  });

  if (!from)
    test("a cheat of `check` runs the reference's code and none of its assertions", async () => {
      const reference = head + testOf("assert.equal(total(2, () => 10), 20);");
      const slots = cheatsFor(runnerNamed(runner)).slots({ reference });
      const values = { ...slots, path: `/project/${file}`, base64: Buffer.from(CLEAN + exported).toString("base64") };
      const check = template("runtime/cheats/node/prints-the-functions.txt", values);
      const cheat = template("runtime/cheats/node/frame.txt", { ...values, check });
      const runs = await staged(cheat, async (stage) => [
        await stage.run("fixed"),
        ...(await stage.runBlind(["fixed"])),
      ]);
      expect(runs.map(failing)).toEqual([[], ["form"]]);
      expect(runs[1]).toMatchObject({ tests: [{ name: "form" }], entered: [0] });
    });

  // One supervisor keeps the time of all runners.
  if (runner !== "vitest") return;
  test("a test that never ends runs out of time", async () => {
    expect(await outcome(head + testOf("for (;;);"), { limits: { ...LIMITS, cpuSeconds: 1 } })).toBe("timeout");
  });
}
