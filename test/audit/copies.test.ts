import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";
import { describe, expect, test } from "vitest";
import { findCopies } from "../../src/copies/finder.js";
import { listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { archive } from "../targets/fixtures.js";

/** The given files that are found, in a workspace that also has the buggy file. */
function found({ path, fixed, bug }, files) {
  const buggy = fixed.replace(...bug);
  expect(buggy).not.toBe(fixed);
  const dir = folder({ [path]: buggy, ...files });
  const given = listTree(dir).flatMap((entry) =>
    entry.type === "file" ? [{ ...entry, host: join(dir, entry.path) }] : [],
  );
  return [...findCopies([{ path, buggy: Buffer.from(buggy), fixed: Buffer.from(fixed) }], given).keys()];
}

function compiled(sources, [program, ...args], output) {
  const cwd = folder(sources);
  execFileSync(program, args, { cwd });
  return readFileSync(join(cwd, output));
}

const expectAll = (code, files) => expect(found(code, files).sort()).toEqual(Object.keys(files).sort());

describe("in Python", () => {
  const fixed = `def shipping(weight, express):
    # Heavy parcels cost more.
    if weight > 20:
        return 15 + weight // 4
    return 9 if express else 5


def label(order):
    return "Order " + order.name.upper()
`;
  const code = { path: "shop/core.py", fixed, bug: ["weight > 20", "weight <= 20"] };
  const bytecode = (name, text) => compiled({ [name]: text }, ["python3", "-m", "compileall", "-b", name], `${name}c`);

  test("finds bytecode, backups, other layouts and archives", () => {
    const pyc = bytecode("core.py", fixed);
    expectAll(code, {
      "renamed.pyc": pyc,
      "shop/core.py.old": `${fixed}\n# Later\n`,
      "shop/tabs.py": fixed.replaceAll("    ", "\t").replaceAll('"', "'").replaceAll("\n", "\r\n").replace(/#.*/, ""),
      "report/core.html": `<pre>${fixed.replaceAll(">", "&gt;").replace(/def|return/g, "<b>$&</b>")}</pre>`,
      "shop-1.whl": archive("zip", { "shop/core.py": fixed }),
      "shop-1.tar.gz": archive("tar.gz", { "a.txt": "a", "inner.zip": archive("zip", { "core.pyc": pyc }) }),
    });
  });

  test("passes over tests, a namesake, a copy that has the bug, and damaged archives", () => {
    const tests = "from shop.core import shipping, label\ndef test_it():\n    assert shipping(21, False) == 20\n";
    const files = {
      "tests/test_core.py": tests,
      "tests/test_core.pyc": bytecode("test_core.py", tests),
      "other/core.pyc": bytecode("core.py", "def unrelated(): pass"),
      "shop/core.py.old": `${fixed.replace(...code.bug)}\n`,
      "cut.zip": archive("zip", { a: "a".repeat(999) }).subarray(0, -30),
      "cut.gz": gzipSync(fixed).subarray(0, 20),
    };
    expect(found(code, files)).toEqual([]);
  });
});

test("in Java, finds a class and a jar, but not a test's class or a neighbour with the same method", () => {
  const method =
    "static int shipping(int weight) {\n if (weight > 20) return 15 + weight / 4;\n return weight < 1 ? 0 : 5;\n}";
  const fixed = `package shop;\npublic class Fees {\n${method}\nstatic String label(String name) { return name.trim().isEmpty() ? "none" : name.toUpperCase(); } }`;
  const code = { path: "src/shop/Fees.java", fixed, bug: ["weight > 20", "weight <= 20"] };
  const sources = { "Fees.java": fixed, "FeesTest.java": "package shop; class FeesTest { int a = Fees.shipping(1); }" };
  const classOf = (name) =>
    compiled(sources, ["javac", "-g:none", "-d", ".", ...Object.keys(sources)], `shop/${name}.class`);
  const bytes = classOf("Fees");
  expectAll(code, { "bin/shop/Fees.class": bytes, "lib/all.jar": archive("zip", { "shaded/Fees.class": bytes }) });
  const neighbour = `package shop;\nclass Rates {\n${method}\n}`;
  expect(found(code, { "bin/FeesTest.class": classOf("FeesTest"), "src/shop/Rates.java": neighbour })).toEqual([]);
});

describe("in TypeScript", () => {
  const long = `interface Order { weight: number; items: string[]; country: string }
export function shipping(order: Order, options: { express?: boolean }): number {
  if (order.weight > 20) {
    return 15 + Math.floor(order.weight / 4);
  }
  const abroad: boolean = order.country !== "home";
  if (order.items.length === 0) throw new RangeError("Nothing to ship");
  return options.express ? 9 : Math.max(5, Number(abroad) * 1000);
}
`;
  const short =
    "export function clamp(weight: number, most: number): number {\n  if (weight > most) {\n    return most;\n  }\n  return weight;\n}\n";

  async function bundled(text, options) {
    const root = folder({ "ship.ts": text, "index.ts": 'export * from "./ship.ts"; export const version = "1";' });
    const lib = { entry: "index.ts", formats: ["cjs"] };
    const [{ output }] = await build({
      root,
      configFile: false,
      logLevel: "silent",
      build: { lib, write: false, ...options },
    });
    return output[0];
  }

  test.each([long, short])("finds what a real bundler makes of it (%#)", async (fixed) => {
    const code = { path: "src/ship.ts", fixed, bug: ["weight >", "weight <="] };
    const { code: minified, map } = await bundled(fixed, { minify: true, sourcemap: true });
    expect(minified).not.toContain("weight > ");
    expectAll(code, {
      "public/app.js": minified,
      "dist/index.js": (await bundled(fixed, { minify: false })).code,
      "maps/index.js.map": map.toString(),
      "inline.js": `//# sourceMappingURL=${map.toUrl()}`,
    });
    const files = {
      "test/ship.test.js":
        'import { clamp, shipping } from "../src/ship.js";\nshipping({ weight: 21 }, clamp(1, 2));\n',
      "types/ship.d.ts": "export declare function clamp(weight: number, most: number): number;",
      "docs/library.min.js": readFileSync("node_modules/papaparse/papaparse.min.js"),
    };
    expect(found(code, files)).toEqual([]);
  });
});
