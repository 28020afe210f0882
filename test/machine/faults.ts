// What a machine can do to a grade. Each leaves the verdict as it was, or gives an error.

import { chmodSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Branchmark } from "../../src/index.js";
import { entriesInUse } from "../../src/support/cache-scratch.js";
import { sealOf } from "../../src/support/cache-seal.js";
import { packageFile } from "../../src/support/package-files.js";
import { Random } from "../../src/support/random.js";
import { listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { UNPRIVILEGED, withOwnMounts } from "../support/mounts.js";
import { descendantsOf } from "../support/processes.js";
import { makeCase, verdictOf } from "./cases.js";

async function withLibrary(cacheDir, work) {
  const branchmark = new Branchmark({ cacheDir });
  return work(branchmark).finally(() => branchmark.close());
}

function overwrite(path) {
  // A program that is running cannot be written, so the file is replaced.
  const { size, mode } = statSync(path);
  rmSync(path);
  writeFileSync(path, Buffer.alloc(size, "#"));
  chmodSync(path, mode);
}

/** Each gets an entry's folder and some of its files. */
const DAMAGE = {
  "files removed": (_, files) => files.map((path) => rmSync(path)),
  "files overwritten": (_, files) => files.map(overwrite),
  "all removed": (dir) => rmSync(dir, { recursive: true }),
};

/** The largest file, one by chance, and those that the cases are known to need. */
function someFiles(dir, random) {
  const files = listTree(dir).filter(({ type, size }) => type === "file" && size > 0);
  const [largest] = files.toSorted((a, b) => b.size - a.size);
  const needed = files.filter(({ path }) => /(^|\/)base64\.py$|^(project\/)?src\//.test(path));
  return [...new Set([largest, random.pick(files), ...needed])].flatMap((file) => (file ? [join(dir, file.path)] : []));
}

/**
 * Kills the `nth` process that is seen `depth` levels down in a sandbox: 1 and 2 are bubblewrap's, 3 is the command,
 * and those below are its children. Returns whether there was one.
 */
async function withKill(depth, nth, work) {
  const seen = new Set();
  const timer = setInterval(() => {
    const depths = new Map();
    for (const { pid, parent, line } of descendantsOf(process.pid)) {
      if (depths.has(parent) || (parent === process.pid && line.includes("bwrap")))
        depths.set(pid, (depths.get(parent) ?? 0) + 1);
      if (depths.get(pid) !== depth || line === "" || seen.has(pid) || seen.size === nth) continue;
      seen.add(pid);
      try {
        if (seen.size === nth) process.kill(pid, "SIGKILL");
      } catch {
        seen.delete(pid);
      }
    }
  }, 2);
  const verdict = await work().finally(() => clearInterval(timer));
  return { verdict, killed: seen.size === nth };
}

/** The cases share a cache of their own, which no other test uses. */
export function describeFaults(names, { damages, kills }) {
  const cacheDir = join(folder(), "cache");
  useSharedMavenRepository();
  describe.each(names)("%s", (name) => {
    const own = {};
    beforeAll(async () => {
      own.case = await withLibrary(cacheDir, (branchmark) => makeCase(branchmark, name));
      own.longLived = new Branchmark({ cacheDir });
      own.verdict = await verdictOf(own.longLived, own.case);
      expect(own.verdict.passed).toBe(true);
      own.entries = [...(await entriesInUse(cacheDir))].filter((entry) => existsSync(join(cacheDir, sealOf(entry))));
      expect(own.entries.length).toBeGreaterThan(1);
    });
    afterAll(() => own.longLived?.close());

    test.each(damages)("each entry of the cache in turn: %s, for a %s", async (damage, place) => {
      const random = new Random(1);
      for (const entry of own.entries) {
        const dir = join(cacheDir, entry);
        const files = someFiles(dir, random);
        const sizes = files.map((path) => statSync(path).size);
        DAMAGE[damage](dir, files);
        const grade = (branchmark) => verdictOf(branchmark, own.case);
        const verdict = await (place === "new process" ? withLibrary(cacheDir, grade) : grade(own.longLived));
        expect(verdict, `${entry}, ${place}`).toEqual(own.verdict);
        if (place === "new process") await verdictOf(own.longLived, own.case);
        expect(files.map((path) => statSync(path).size)).toEqual(sizes);
        for (const path of files) expect(readFileSync(path, "latin1")).not.toMatch(/^#+$/);
      }
    });

    test("a kill of any process of the grader's", async () => {
      const hit = new Set();
      for (const [depth, nth] of kills) {
        const once = () => withLibrary(cacheDir, (branchmark) => verdictOf(branchmark, own.case));
        // A runner that loses a helper process as it starts gives an error, which is no verdict.
        const grade = () =>
          once().catch((error) => (/did not start/.test(error.message) ? once() : Promise.reject(error)));
        await own.longLived.close();
        const { verdict, killed } = await withKill(depth, nth, grade);
        expect(verdict, `process ${nth} at depth ${depth}`).toEqual(own.verdict);
        if (killed) hit.add(depth);
      }
      expect([...hit]).toContain(3);
    });

    test("a disk that is full, or nearly so, for a while", () => {
      // Scratch space holds hard links to entries, so the small disk gets a copy of those.
      const script = `set -e
        mount -t tmpfs -o size=2g none "$disk"
        cd "$cacheDir"; cp -a --parents $carried "$disk"
        mount -o remount,size=$(($(du -sm "$disk" | cut -f1) + 100))m "$disk"
        ${UNPRIVILEGED} node "$program" "$disk" "$json"`;
      const disk = folder();
      const { status, stdout, stderr } = withOwnMounts(script, {
        cacheDir,
        disk,
        carried: own.entries.flatMap((entry) => [entry, sealOf(entry)]).join(" "),
        program: packageFile("test/machine/full-disk.js"),
        json: JSON.stringify(own.case),
      });
      expect(status, stderr).toBe(0);
      const { during, after } = JSON.parse(stdout);
      expect(after).toEqual(own.verdict);
      for (const result of during) {
        if ("error" in result) expect(result.error).toContain(disk);
        else expect(result).toEqual(own.verdict);
      }
    });
  });
}
