import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { initTarget } from "../../src/loading/init.js";
import { loadTarget } from "../../src/loading/load.js";
import { folder } from "../support/folders.js";
import { targetFolder, testContext } from "../support/product.js";
import { filesIn } from "./fixtures.js";

const notes = [];
const context = {
  ...testContext({ cacheDir: folder() }),
  progress: (event) => event.type === "note" && notes.push(event.text),
};
beforeEach(() => void notes.splice(0));

const bundled = async (dir, part = "source") => filesIn(join((await loadTarget(context, dir)).bundle, part));
const add = (dir, files) => cpSync(folder(files), dir, { recursive: true });
const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], { cwd, stdio: "pipe" })
    .toString()
    .trim();

function commitAll(dir) {
  git(dir, "init", "--quiet");
  git(dir, "add", "--all");
  git(dir, "commit", "--quiet", "--message", "All");
  return dir;
}

const block = (kind) => `-----BEGIN ${kind}-----\nbWFkZSB1cA==\n-----END ${kind}-----\n`;
const [PRIVATE, PUBLIC] = [block("PRIVATE KEY"), block("CERTIFICATE")];

test("every kind of git's rules counts, for a source that is a subfolder of a repository", async () => {
  const dir = commitAll(targetFolder({ "a.c": "", "tracked.log": "", "lib/b.c": "" }));
  const settings = folder({ "git/ignore": "*.global\n" });
  vi.stubEnv("XDG_CONFIG_HOME", settings);
  onTestFinished(() => vi.unstubAllEnvs());
  add(dir, {
    ".gitignore": "*.log\n/src/out/\n",
    ".git/info/exclude": "*.mine\n",
    "src/lib/.gitignore": "*.tmp\n!wanted.log\n",
    ...Object.fromEntries(
      ["new.c", "é.c", "a.tmp", "lib/wanted.log", "lib/b.tmp", "a.log", "a.mine", "a.global", "out/a.c"].map((name) => [
        `src/${name}`,
        "",
      ]),
    ),
  });
  const kept = ["a.c", "a.tmp", "lib/.gitignore", "lib/b.c", "lib/wanted.log", "new.c", "tracked.log", "é.c"];
  expect(await bundled(dir)).toEqual(kept);
  expect(notes).toEqual([
    "Left out of the source of demo, as what git ignores: a.global, a.log, a.mine, lib/b.tmp, out/. To keep a file, name it in source.include.",
  ]);
});

test("a compiled translation is kept beside its source, though git ignores it", async () => {
  const dir = targetFolder({ ".gitignore": "*.mo\n", "a.c": "", "de.po": "", "de.mo": "", "private.mo": "" });
  expect(await bundled(dir)).toEqual([".gitignore", "a.c", "de.mo", "de.po"]);
});

test("a submodule and a nested repository each keep their own rules", async () => {
  const dir = targetFolder({ "a.c": "" }, {}, { ".gitignore": "*.h\n" });
  const inner = () => commitAll(folder({ "b.h": "", ".gitignore": "notes\n" }));
  git(commitAll(dir), "-c", "protocol.file.allow=always", "submodule", "add", inner(), "src/module");
  cpSync(inner(), join(dir, "src/nested"), { recursive: true });
  add(dir, { "src/module/notes": "", "src/nested/notes": "" });
  expect(await bundled(dir)).toEqual(["a.c", "module/.gitignore", "module/b.h", "nested/.gitignore", "nested/b.h"]);
});

test("a .gitignore counts without a repository, also one beside target.yaml", async () => {
  const dir = targetFolder({ "a.c": "", "a.log": "", "b/.gitignore": "c", "b/c": "" }, {}, { ".gitignore": "*.log" });
  expect(await bundled(dir)).toEqual(["a.c", "b/.gitignore"]);
  expect(existsSync(join(dir, ".git"))).toBe(false);
});

test("a source that its repository ignores as a whole goes by its own rules", async () => {
  const dir = commitAll(targetFolder({ "a.c": "", ".gitignore": "*.o", "a.o": "" }, {}, { ".gitignore": "src" }));
  expect(await bundled(dir)).toEqual([".gitignore", "a.c"]);
});

test("asking git runs no program that the repository names", async () => {
  const dir = commitAll(targetFolder({ "a.c": "" }));
  const mark = join(dir, "ran");
  const script = `#!/bin/sh\ntouch '${mark}'\n`;
  add(dir, { ".git/monitor": script, ".git/hooks/post-index-change": script });
  for (const name of ["monitor", "hooks/post-index-change"]) chmodSync(join(dir, ".git", name), 0o755);
  git(dir, "config", "core.fsmonitor", ".git/monitor");
  expect(await bundled(dir)).toEqual(["a.c"]);
  expect(existsSync(mark)).toBe(false);
  git(dir, "ls-files", "--others");
  expect(existsSync(mark)).toBe(true);
});

test("a repository that git cannot read is an error, and not a source without rules", async () => {
  const dir = commitAll(targetFolder({ "a.c": "" }));
  add(dir, { ".git/index": "damaged" });
  await expect(bundled(dir)).rejects.toThrow(/source: git cannot say which files of .* it ignores:\n.*index/);
});

const KEYS = {
  ".aws/credentials": "",
  ".env": "",
  ".env.local": "",
  ".npmrc": "//registry.example.com/:_authToken=abc",
  "account.json": JSON.stringify({ type: "service_account", private_key: PRIVATE }),
  deploy: PRIVATE,
  "deploy.pem": "secret",
  id_rsa: "",
  "store.p12": "",
};
const HARMLESS = { ".env.example": "", "a.c": `char *key = "${PRIVATE}";`, "b/.npmrc": "fund=false", "ca.pem": PUBLIC };

test.each([
  ["no repository", (dir) => dir],
  ["a repository that tracks them", commitAll],
])("keys are left out and named, with %s", async (_, prepare) => {
  expect(await bundled(prepare(targetFolder({ ...KEYS, ...HARMLESS })))).toEqual(Object.keys(HARMLESS));
  expect(notes).toEqual([expect.stringContaining(`a key or a password: ${Object.keys(KEYS).join(", ")}.`)]);
});

test("a key among the tests stays only if it is committed, and so does a backup", async () => {
  const dir = commitAll(targetFolder({ "a.c": "", "tests/server.key": PRIVATE, "tests/input.orig": "" }));
  add(dir, { "src/tests/mine.key": PRIVATE, "src/a.c~": "", "src/a.c.orig": "" });
  expect(await bundled(dir)).toEqual(["a.c", "tests/input.orig", "tests/server.key"]);
  expect(notes.join("\n")).toMatch(/password: tests\/mine\.key\..*\n.*backup copies: a\.c\.orig, a\.c~\./);
});

test("a local commit loses its keys too", async () => {
  const repository = commitAll(folder({ "a.c": "", ".env": "", "test/a.key": PRIVATE }));
  const source = { git: repository, commit: git(repository, "rev-parse", "HEAD") };
  expect(await bundled(targetFolder({}, { source }))).toEqual(["a.c", "test/a.key"]);
});

test("include keeps a file by name, and a folder without its keys", async () => {
  const files = { "a.c": "", "made/a.h": "", "made/.env": "", "own/a.pem": PRIVATE, "own/b.txt": "" };
  const source = { path: "src", include: ["made/", "./own/a.pem"] };
  const dir = targetFolder(files, { source }, { ".gitignore": "made\nown\n" });
  expect(await bundled(dir)).toEqual(["a.c", "made/a.h", "own/a.pem"]);
  const wrong = targetFolder(files, { source: { path: "src", include: "gone" } });
  await expect(bundled(wrong)).rejects.toThrow(/source: .*gone does not exist/);
});

test("the same holds beside target.yaml, and in folders of files, seeds and references", async () => {
  const beside = {
    ".gitignore": "private*\ncorpus\n",
    "harness.c": "",
    "private.sh": "",
    ...Object.fromEntries(
      ["extra", "seeds", "crashes", "corpus"].flatMap((name) => [
        [`${name}/${name}.txt`, ""],
        [`${name}/id_rsa`, ""],
        ...(name === "corpus" ? [] : [[`${name}/private.txt`, ""]]),
      ]),
    ),
  };
  const manifest = { seeds: ["seeds", "corpus"], crash: { references: "crashes" } };
  const dir = targetFolder({ "a.c": "" }, manifest, beside);
  symlinkSync(folder({ "linked.txt": "", ".env": "", id_rsa: "" }), join(dir, "seeds/more"));
  expect(await bundled(dir, "files")).toEqual(["harness.c"]);
  expect(await bundled(dir, "seeds")).toEqual(["corpus.txt", "linked.txt", "seeds.txt"]);
  expect(await bundled(dir, "crash/references")).toEqual(["crashes.txt"]);
  const naming = targetFolder({ "a.c": "" }, { files: ["extra", "private.sh"], seeds: "seeds/id_rsa" }, beside);
  expect(await bundled(naming, "files")).toEqual(["extra/extra.txt", "private.sh"]);
  expect(await bundled(naming, "seeds")).toEqual(["id_rsa"]);
});

test("init takes no ignored folder for the project's code", async () => {
  const copies = { "out/a.py": "", "out/b.py": "", "out/__init__.py": "", ".gitignore": "out\n" };
  const dir = folder({ "shop/__init__.py": "", "tests/test_a.py": "", ...copies });
  expect(readFileSync((await initTarget(context, dir)).path, "utf8")).not.toMatch(/\bout\b/);
});
