import { join } from "node:path";
import { activity, type Context } from "../../../core/context.js";
import type { Limits, Mount } from "../../../core/sandbox.js";
import { describeEnding, exec, succeeded } from "../../../sandbox/exec.js";
import { SANDBOX_PACKAGES } from "../../../setup/packages.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { packageFile } from "../../../support/package-files.js";
import { lastLines } from "../../../support/text.js";
import { copyTree, digestTree, listTree } from "../../../support/tree.js";
import { GiB } from "../../../support/units.js";
import { environmentOf, type Go, mountsOf } from "./installed.js";

/** What every test program needs, and what the programs of `runtime/go` do. */
const CORE_PACKAGES = [
  ...["testing", "testing/internal/testdeps", "encoding/json", "math/rand/v2", "os/exec", "runtime/debug"],
  ...["go/build", "go/doc", "go/importer", "go/types"],
];
/** The files of a build cache that hold its entries. */
const CACHE_ENTRY = /^\w\w(\/|$)/;

/** The go command starts a compiler for each processor, and each of those has a thread for each. */
export const BUILD_LIMITS: Limits = { memoryBytes: 8 * GiB, sparseMemory: true, processes: 8192, fileBytes: 2 * GiB };
export const BUILD_SECONDS = 3600;

export interface Tools {
  /** It changes with the Go, and with the source of the programs. */
  id: string;
  /** The part of the standard library that all projects share, as a layer of the build cache. */
  coreLayer: string;
  /** Has `bin/builder`, `bin/supervisor`, the packages that changed code imports under `imported/`, and `hosts`. */
  dir: string;
}

/** Compiles the programs of `runtime/go`, once for each Go. */
export function goTools(context: Context, go: Go): Promise<Tools> {
  return context.shared(`go tools ${go.root}`, async () => {
    await context.requirePackages(SANDBOX_PACKAGES);
    const goId = `${go.version}-${digestOf([environmentOf(go), CORE_PACKAGES]).slice(0, 16)}`;
    const coreLayer = await context.cache.entry("runtimes", `go-${goId}`, (dir) =>
      activity(context, `Compiling the standard library of Go ${go.version}`, () =>
        compile(context, go, `GOCACHE=/out go build ${CORE_PACKAGES.join(" ")}`, [], dir, CACHE_ENTRY),
      ),
    );
    const source = packageFile("runtime/go");
    const id = `go-tools-${digestOf([goId, digestTree(source)]).slice(0, 24)}`;
    const dir = await context.cache.entry("runtimes", id, async (dir) => {
      for (const name of ["probe", "watch"]) await copyTree(join(source, name), join(dir, "imported", name));
      await writeReadable(join(dir, "hosts"), "127.0.0.1 localhost\n::1 localhost\n");
      await context.cache.withScratch(async (copy) => {
        await copyTree(source, copy);
        const script = "cp -rs /core /tmp/cache && cd /source && go build -ldflags=-s -o /out/ ./builder ./supervisor";
        const mounts = [
          { host: coreLayer, path: "/core" },
          { host: copy, path: "/source" },
        ];
        await compile(context, go, script, mounts, join(dir, "bin"), /./);
      });
    });
    return { id, coreLayer, dir };
  });
}

/** Runs a script, and copies to `dir` what it writes in `/out` under the paths that match `kept`. */
function compile(context: Context, go: Go, script: string, mounts: Mount[], dir: string, kept: RegExp): Promise<void> {
  return context.cache.withScratch(async (out) => {
    const result = await exec(context.sandbox, {
      argv: ["sh", "-c", script],
      root: "toolchain",
      mounts: [...mountsOf(go), ...mounts, { host: out, path: "/out", writable: true }],
      env: environmentOf(go),
      limits: { ...BUILD_LIMITS, wallSeconds: BUILD_SECONDS },
      signal: context.signal,
    });
    throwIfCancelled(context.signal);
    if (!succeeded(result)) {
      const log = lastLines(result.stderr.text, 15);
      throw new BranchmarkError(
        `The Go in ${go.root} does not work in the sandbox: it ${describeEnding(result)}.\n${log}`,
      );
    }
    const entries = listTree(out, ({ path }) => kept.test(path));
    await copyTree(out, dir, entries);
  });
}
