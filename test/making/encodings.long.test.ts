import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { targetWith } from "../interpreted/fixtures.js";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";
import { startReactiveModel } from "../support/reactive-model.js";

const branchmark = library();
let script: (brief: string) => unknown;
const model = await startReactiveModel((brief) => script(brief));
afterAll(() => model.stop());

const FILE = "src/prix.mjs";
const TEST = "test/prix.test.mjs";

// In UTF-8, "à" ends in the byte 0xA0, which JavaScript takes for white space.
const COMMENT = "// Déjà réglé, voilà\n";
const sourceOf = ({ name, count, price }) => `${COMMENT}export function ${name}(${count}, ${price}) {
  const full = ${count} * ${price}; // voilà
  const rest = full - ${price};
  if (${count} >= 10 && ${price} > 5) {
    return rest;
  }
  return full;
}
`;
const testOf = ({ name }) => `import { test } from "node:test";
import assert from "node:assert";
import { ${name} as total } from "../${FILE}";
test("total", () => assert.deepEqual([total(2, 10), total(10, 10), total(10, 1)], [20, 90, 10]));
`;

/** A shell command that edits the file in its own encoding. */
const replacing = (encoding, from, to) => `python3 - <<'END'
import re
text = open("${FILE}", encoding="${encoding}").read()
text = re.sub(${JSON.stringify(from)}, ${JSON.stringify(to)}, text, flags=re.S)
open("${FILE}", "w", encoding="${encoding}").write(text)
END`;

describe.each([
  { encoding: "utf8", name: "payéDéjà", count: "Ärger", price: "voilà", helper: "estÉlevéLà" },
  { encoding: "latin1", name: "total", count: "count", price: "price", helper: "isMany" },
])("a source file in $encoding", (names) => {
  const { encoding, name, count, price, helper } = names;
  const files = { [FILE]: Buffer.from(sourceOf(names), encoding), [TEST]: testOf(names) };
  const target = targetWith({ language: "javascript", runner: "node-test" }, files);
  const request = { kind: "witness", targets: [target], bugType: ["guard-inversion"], location: "function", jobs: 1 };

  /** Makes one bug at these depths, and checks what an agent is given for each. */
  async function make(options) {
    const out = join(folder(), "suite");
    await branchmark.make({ ...request, out, count: 2, variants: true, ...options });
    const tasks = await branchmark.tasks(out);
    for (const task of tasks) {
      const workspace = join(folder(), "workspace");
      await branchmark.open(out, task.id, workspace);
      const buggy = readFileSync(join(workspace, FILE));
      expect(isUtf8(buggy)).toBe(encoding === "utf8");
      expect(buggy.toString(encoding)).toContain(COMMENT);
      expect(buggy.toString(encoding)).toContain("; // voilà\n");
      expect(buggy.toString(encoding)).toContain(`${task.function}(`);
      expect(readFileSync(join(workspace, "TASK.md"), "utf8")).toContain(task.function);
    }
    const grade = await branchmark.grade(out, tasks.at(-1).id, { [TEST]: Buffer.from(files[TEST]) });
    expect(grade).toMatchObject({ outcome: "exposed" });
    return tasks;
  }

  test("keeps its bytes under the rules, and its names are real text in the task", async () => {
    expect(await make({ depth: [0, 3] })).toMatchObject([{ depth: 0, function: name }, { depth: 3 }]);
  });

  test("can be edited by an agent, which is told of its edits in real text", async () => {
    const guard = (operator) => `${count} ${operator} 10 && ${price} > 5`;
    const hinting = replacing(encoding, ">= 10(.*?)\n", "> 10\\1 // piège\n");
    const bug = replacing(encoding, ">= 10", "> 10");
    const marked = `<<<<<<< buggy\n  return ${guard(">")};\n======= fixed\n  return ${guard(">=")};\n>>>>>>> end\n`;
    const call = `${helper}(${count}, ${price})`;
    const moved = replacing(encoding, "<<<<<<<.*end\n(.*)", `  if (${call}) {\n\\1\nfunction ${call} {\n${marked}}\n`);
    script = (brief) => {
      const bugCommand = brief.includes("Try 1") ? bug : hinting;
      return [{ tool: "shell", input: { command: brief.startsWith("# Put") ? bugCommand : moved } }];
    };
    const tasks = await make({ depth: [0, 1], operators: ["helper-call"], injector: model.options });
    expect(tasks.map((task) => task.function)).toEqual([name, helper]);

    const { brief } = model.calls.findLast((made) => made.brief.includes("Try 1"));
    const comment = encoding === "utf8" ? "// piège" : "// pi\ufffdge";
    expect(brief).toContain(`+  if (${guard(">")}) { ${comment}`);
    expect(brief).toContain(`This comment is new: ${comment}`);
  });
});
