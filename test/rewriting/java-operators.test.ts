import { describe, expect, test } from "vitest";
import type { Dual, OperatorJob } from "../../src/rewriting/contract.js";
import { candidatesOf, fixture, REWRITERS } from "./support.js";

const { java } = REWRITERS;
const { twins } = java;
const ORDERS = fixture("operators/java/orders.txt");

const candidates = (name: string, dual: Dual, job = {}) =>
  candidatesOf(java, name, { dual, observe: async () => undefined, ...job });

/** Answers the probes as if the exposing test had one price, and the other tests more. Nothing else varies. */
const observe: OperatorJob["observe"] = async (text) => {
  const probes = [...text.matchAll(/printf\("<(\d)\|%s>%n", (.*)/g)];
  const run = (length: number): string =>
    probes
      .map(([, place, features = ""]) => {
        const values = features.split('+ "|" +').map((feature) => (feature.includes("prices.length") ? length : "-"));
        return `<${place}|${values.join("|")}>\n`;
      })
      .join("");
  return { witness: run(1), all: [1, 2, 2, 3, 5, 8].map(run).join("") };
};

const inClass = (members: string, header = "class Sample"): Dual =>
  `${header} {\n${members.replace(/^\n/, "").trimEnd()}\n}\n`;

async function everyRewrite(dual: Dual, options: Partial<OperatorJob> = {}): Promise<Dual[]> {
  return (await Promise.all(java.operators.map(({ name }) => candidates(name, dual, options)))).flat();
}

test("new code follows the file's tabs, line ends, braces, finals and field prefix", async () => {
  const dual = [
    "class Meter",
    "{",
    "\tprivate int _scale;",
    "",
    "\tpublic int readLevel(final int low, final int high)",
    "\t{",
    "\t\tfinal int span = high - low; // née range",
    "\t\tfinal int middle = low + span / 2;",
    "\t\treturn __bug__(middle < span, middle > span) ? middle * _scale : span;",
    "\t}",
    "}",
    "",
  ].join("\r\n");
  const [rewritten] = await candidates("intermediate-state", dual);
  const { buggy } = twins(rewritten);
  expect(buggy).not.toMatch(/[^\r]\n|^ +\S/m);
  await expect(buggy.replaceAll("\r", "")).toMatchFileSnapshot("../fixtures/operators/java/style.txt");
});

describe("an interface", () => {
  const dual = inClass(
    `
    default int clamp(int value, int limit) {
        int excess = value - limit;
        int half = excess / 2;
        return __bug__(excess < 0, excess > 0) ? limit + half : value;
    }`,
    "interface Sample",
  );

  test("gets no private method before Java 9", async () => {
    expect((await everyRewrite(dual, { level: 8 })).join()).not.toContain("private");
    expect((await everyRewrite(dual, { level: 9 })).join()).toContain("private int");
  });

  test("never gets a class, which would be public", async () => {
    const duals = await everyRewrite(dual, { level: 17 });
    expect(duals).not.toEqual([]);
    expect(duals.join()).not.toContain("class");
  });
});

test("an import is added only where its name is free", async () => {
  const dual = inClass(`
    boolean precedes(String first, String second) {
        return __bug__(first.compareTo(first), first.compareTo(second)) < second.length();
    }`);
  const nested = (text: Dual): Promise<Dual[]> => candidates("nested-access", text);
  expect((await nested(dual))[0]).toMatch(/^import java.util.Arrays;\nimport java.util.List;\n\nclass/);
  expect((await nested(`import java.awt.List;\n\n${dual}`)).join()).not.toContain("java.util.List");
});

test("no helper takes a parameter that only the fix reads", async () => {
  const dual = inClass(`
    int compare(String left, String right) {
        int bias = right.length() * 2;
        if (__bug__(left.length() > left.length(), left.length() > right.length())) {
            bias += left.indexOf('x') * 3;
        }
        return bias;
    }`);
  const helpers = (await everyRewrite(dual)).flatMap(
    (each) => twins(each).buggy.match(/private [^{]*\) \{[^}]*/g) ?? [],
  );
  expect(helpers).not.toEqual([]);
  expect(helpers.filter((helper) => helper.includes("String right") && helper.split("right").length < 3)).toEqual([]);
});

test("names come from the buggy side", async () => {
  const dual = inClass(`
    int size(String title) {
        return __bug__(title != null, title == null) ? 0 : title.length();
    }`);
  const duals = (await candidates("helper-call", dual)).join();
  expect(duals).toContain("hasTitle(title)");
  expect(duals).not.toContain("Missing");
});

test("a bug outside any method offers nothing", async () => {
  expect(await everyRewrite(inClass("    int size = __bug__(1, 2);"))).toEqual([]);
});

describe("rare-input", () => {
  const rare = (dual: Dual, options: Partial<OperatorJob>): Promise<Dual[]> => candidates("rare-input", dual, options);

  test("offers several gates, and applies once", async () => {
    const [first = "", ...others] = await rare(ORDERS, { observe });
    expect(others).not.toEqual([]);
    expect(await rare(first, { observe })).toEqual([]);
    expect(twins(first).buggy + twins(first).fixed).not.toContain("/*");
  });

  test("offers no gate that most other evaluations pass", async () => {
    const alike: OperatorJob["observe"] = async (text) => {
      const seen = await observe(text);
      return seen && { witness: seen.witness, all: seen.witness.repeat(9) };
    };
    expect(await rare(ORDERS, { observe: alike })).toEqual([]);
  });

  test("does not apply to a header, nor where the probes do not compile", async () => {
    const header = inClass(`
    @__bug__("sum: int sum(long[] prices)")
    int sum(int[] prices) {
        return prices.length * 2;
    }`);
    expect(await rare(header, { observe })).toEqual([]);
    expect(await rare(ORDERS, { observe: async () => undefined })).toEqual([]);
  });
});
