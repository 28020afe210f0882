import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { leaksOf } from "../../src/audit/workspace.js";
import { contentsOf } from "../../src/copies/contents.js";
import { answerOf, packAnswer } from "../../src/kinds/witness/task.js";
import { Suite } from "../../src/suites/suite.js";
import { listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { cli, library, testContext } from "../support/product.js";

const branchmark = library();
const context = testContext();
const SECRET = "NOT-FOR-ANYONE";
const CORE = "def shipping(weight):\n    if weight > 20:\n        return 15 + weight // 4\n    return 5\n";
const project = (files, source = "{ path: . }") =>
  folder({
    "target.yaml": `name: shop\nlanguage: python\nsource: ${source}\nproduction: [shop]\ntests: [tests]\n`,
    "shop/core.py": CORE,
    "tests/test_core.py": "from shop.core import shipping\ndef test_it():\n    assert shipping(24) == 21\n",
    ...files,
  });

async function made(dir) {
  const work = folder();
  const { code, stderr } = await cli(["make", "witness", dir, "--easy", "--count", "1", "--out", "suite"], {
    cwd: work,
  });
  expect(code, stderr).toBe(0);
  const suite = join(work, "suite");
  await branchmark.run({ suite, agents: ["nop"], out: join(work, "run") });
  return { work, suite, stderr };
}

const exportAll = (work) => [
  () => branchmark.export({ format: "run", from: join(work, "run"), out: join(work, "run.tar.gz") }),
  () => branchmark.export({ format: "harbor", from: join(work, "suite"), out: join(work, "harbor") }),
];

/** With all that archives hold, at any depth. */
function filesWith(text, dir) {
  const files = listTree(dir).filter(({ type, path }) => type === "file" && !/\/cache\/|branchmark\.tar/.test(path));
  const contents = files.flatMap(({ path }) => [...contentsOf({ path, bytes: readFileSync(join(dir, path)) })]);
  return contents.flatMap(({ path, bytes }) => (bytes.includes(text) && !/\.(tar|gz)$/.test(path) ? [path] : []));
}

test("nothing that a working checkout ignores reaches a suite, a workspace or an export", async () => {
  const dir = project({
    ".gitignore": ".env*\n*.pem\n*~\n*.orig\nsecrets/\nout/\n.history/\n",
    ...Object.fromEntries([".env", ".env.local", "deploy.pem", "secrets/account.json"].map((name) => [name, SECRET])),
    ...Object.fromEntries(
      ["shop/core.py~", "shop/core.py.orig", "out/core.py", ".history/core.py"].map((name) => [name, CORE]),
    ),
  });
  execFileSync("sh", ["-c", "git init --quiet && git add --all"], { cwd: dir });
  const { work, suite, stderr } = await made(dir);
  expect(stderr).toContain("as what git ignores: .env, .env.local, .history/, deploy.pem, out/, secrets/,");
  const [{ id }] = await branchmark.tasks(suite);
  await branchmark.open(suite, id, join(work, "workspace"));
  for (const write of exportAll(work)) await write();

  expect(filesWith(SECRET, work)).toEqual([]);
  // The grader's own copy, in the suite, the archive, and Harbor's verifier and sidecar.
  expect(filesWith(CORE, work)).toEqual(
    Array(4).fill(expect.stringMatching(/suite\/targets\/shop\/source\/shop\/core\.py$/)),
  );
  expect(filesWith("def shipping", join(work, "harbor", id, "environment/given"))).toHaveLength(1);
});

test("a key that was named may be exported, and one in an older suite is refused", async () => {
  const files = { ".env": SECRET };
  const { work, suite } = await made(project(files, "{ path: ., include: .env }"));
  const problems = async () =>
    (await branchmark.check(suite, { repeats: 1 })).problems.map(({ check, detail }) => `${check}: ${detail}`);
  const named = folder();
  cpSync(work, named, { recursive: true });
  await exportAll(named)[0]();

  // The first release wrote the same suite without this record.
  rmSync(join(suite, "targets/shop/key-files.json"));
  const refusal = "The target shop holds what looks like a key or a password: source/.env.";
  for (const write of exportAll(work)) await expect(write()).rejects.toThrow(refusal);
  for (const [format, from] of Object.entries({ atif: join(work, "run"), "dis-bench": suite }))
    await expect(branchmark.export({ format, from, out: join(work, format) })).rejects.toThrow(refusal);
  expect(await problems()).toEqual([expect.stringContaining(`keys: ${refusal}`)]);
});

test("a committed copy of the code is hidden, and check finds one that an older task shows", async () => {
  const { suite } = await made(project({ "notes/core.txt": CORE.replaceAll("    ", "\t") }));
  const [{ id }] = await branchmark.tasks(suite);
  const loaded = await (await Suite.open(suite)).load(context, id);
  expect(await leaksOf(loaded)).toEqual([]);
  const older = { ...loaded, secrets: packAnswer({ ...answerOf(loaded), exposing: ["tests/test_core.py"] }) };
  expect(await leaksOf(older)).toEqual(["notes/core.txt holds a copy of the fixed shop/core.py"]);
});
