import { join } from "node:path";
import { expect, test } from "vitest";
import { kindNamed } from "../../src/kinds/registry.js";
import { Suite } from "../../src/suites/suite.js";
import { knownBugsTarget } from "../crash/targets.js";
import { FEES, feesTarget } from "../support/fees.js";
import { folder } from "../support/folders.js";
import { library, testContext } from "../support/product.js";
import { REFERENCE, recordsTarget, timedCorpus } from "../support/records.js";
import { filesUnder, rowsIn } from "./runs.js";

const [branchmark, context] = [library(), testContext()];
const finds = (inputs) => [timedCorpus(inputs)];
const BUGS = { targets: [feesTarget()], bugType: ["guard-inversion"] };

const MADE = {
  reach: { targets: [recordsTarget()], corpus: finds({ RFN2: 0, RFLtab: 10, [REFERENCE]: 30 }), count: 1 },
  arena: { targets: [recordsTarget()], corpus: finds({ RFN2: 0 }), referenceTime: 2 },
  crash: { targets: [knownBugsTarget()], from: ["given"] },
  witness: { ...BUGS, count: 1, depth: [0] },
  hunt: { ...BUGS, bugs: 2 },
};

/** The lines of an answer that are long enough not to occur by chance. */
const tellingLines = (bytes) =>
  Buffer.from(bytes)
    .toString("utf8")
    .match(/\S.{8,}/g) ?? [];

test.each(Object.keys(MADE))("a %s task has no answer until it is asked for, and that one passes", async (kind) => {
  const [suite, plain, told] = ["suite", "plain", "told"].map((name) => join(folder(), name));
  await branchmark.make({ kind, out: suite, jobs: 1, ...MADE[kind] });
  await branchmark.export({ format: "dataset", from: suite, out: plain });
  await branchmark.export({ format: "dataset", from: suite, out: told, answers: true });
  const [row] = rowsIn(join(plain, "data/test.jsonl"));
  const [{ reference, ...rest }] = rowsIn(join(told, "data/test.jsonl"));
  expect(rest).toEqual(row);

  const loaded = await (await Suite.open(suite)).load(context, row.task);
  const files = new Map(reference.map(({ path, encoding, content }) => [path, Buffer.from(content, encoding)]));
  expect(await kindNamed(kind).grade(loaded, { files })).toMatchObject({ passed: true });

  const shown = [...Object.values(row), ...Object.values(filesUnder(plain))].join("\n");
  const answers = [...files.values(), ...(await kindNamed(kind).audit.answers(loaded)).values()];
  const secrets = answers.flatMap(tellingLines);
  expect(answers.length).toBeGreaterThan(1);
  expect(secrets.filter((line) => shown.includes(line))).toEqual([]);
  // Where its bugs are is the answer to a hunt, and the task's own record has that.
  if (kind === "hunt") expect(shown).not.toMatch(new RegExp([...FEES, "src/fees", "guard"].join("|")));
});
