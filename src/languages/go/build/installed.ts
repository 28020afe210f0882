import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { BranchmarkError, messageOf, throwIfCancelled } from "../../../support/errors.js";
import { isInside, writeReadable } from "../../../support/files.js";
import { findProgram } from "../../../support/host-command.js";
import { copyTree, listTree } from "../../../support/tree.js";
import { runClient } from "../../../targets/registries/client.js";
import { createCondaEnvironment } from "../../../targets/registries/conda.js";

/** The first version in which a program can have its crashes reported to a channel of its own. */
const OLDEST = "1.23.0";
const USUAL_PLACE = "/usr/local/go/bin";
const ADVICE = "Put such a Go on PATH, or micromamba, with which Branchmark fetches one.";

const NEEDED_FILES = ["VERSION", "go.env", "LICENSE"];
const NEEDED_FOLDERS = ["bin", "lib", "pkg/tool", "pkg/include", "src"];
/** The tests of Go itself, and the source of its tools. */
const OWN_TESTS = /^cmd$|(^|\/)testdata$|_test\.go$/;

export interface Go {
  /** Its GOROOT, with no link in it. */
  root: string;
  /** Such as "1.26.1". */
  version: string;
}

const Settings = z.object({ GOROOT: z.string(), GOVERSION: z.string().default("") });

/** Orders versions such as "1.9" and "1.23.4". */
export const compareVersions = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

const atLeastOldest = (required: string): string => (compareVersions(required, OLDEST) > 0 ? required : OLDEST);

/** The user's Go, if it is as new as `required`. Otherwise one that an export brought, or conda-forge's. */
export function installedGo(context: Context, required = OLDEST): Promise<Go> {
  const wanted = atLeastOldest(required);
  return context.shared(`go ${wanted}`, async () => {
    const program = await findProgram("go", [process.env.PATH, USUAL_PLACE].join(delimiter));
    let found = "none is installed";
    try {
      const own = program === undefined ? undefined : await askGo(context, program, wanted);
      if (own && compareVersions(own.version, wanted) >= 0) return own;
      if (own) found = `${program} is Go ${own.version}`;
    } catch (error) {
      throwIfCancelled(context.signal);
      found = `${program} could not get it. ${messageOf(error)}`;
    }
    const root = await cachedGo(context, wanted, async (dir) => {
      if (await findProgram("micromamba")) return fetchGo(context, wanted, dir);
      throw new BranchmarkError(`This needs Go ${wanted} or later, and ${found}.\n${ADVICE}`);
    });
    return askGo(context, join(root, "bin/go"), wanted, root);
  });
}

/** Puts a copy of the Go where a machine with none will look for it. */
export async function keepGoForExport(context: Context, required = OLDEST): Promise<void> {
  const { root } = await installedGo(context, required);
  await cachedGo(context, atLeastOldest(required), (dir) => copyGo(root, dir));
}

/** A go command that is too old gets a newer one as it would for the project, unless the user's settings forbid that. */
async function askGo(context: Context, program: string, wanted: string, root = process.env.GOROOT): Promise<Go> {
  const printed = await context.cache.withScratch(async (cwd) => {
    await writeReadable(join(cwd, "go.mod"), `module wanted\n\ngo ${wanted}\n`);
    const options = { cwd, env: { ...process.env, GOROOT: root, GOWORK: "off" }, signal: context.signal };
    return runClient(`Finding Go ${wanted}`, [program, "env", "-json", "GOROOT", "GOVERSION"], options);
  });
  const { GOROOT, GOVERSION } = Settings.parse(JSON.parse(printed));
  return { root: await realpath(GOROOT), version: /go(\d\S*)/.exec(GOVERSION)?.[1] ?? "0" };
}

/** An export carries this area of the cache. */
function cachedGo(context: Context, wanted: string, fill: (dir: string) => Promise<void>): Promise<string> {
  return context.cache.entry("dependencies", `go-toolchain-${wanted}-${process.arch}`, fill);
}

function fetchGo(context: Context, wanted: string, dir: string): Promise<void> {
  return activity(context, "Fetching Go from conda-forge", () =>
    context.cache.withScratch(async (scratch) => {
      const prefix = join(scratch, "environment");
      await createCondaEnvironment(context, prefix, ["--no-deps", `go>=${wanted}`]);
      await copyGo(join(prefix, "go"), dir);
    }),
  );
}

/** Debian's Go has links to its folders, so each is copied from where it really is. */
async function copyGo(root: string, dir: string): Promise<void> {
  const files = listTree(root, ({ path }) => NEEDED_FILES.includes(path));
  await copyTree(root, dir, files);
  for (const name of NEEDED_FOLDERS.filter((each) => existsSync(join(root, each)))) {
    const folder = await realpath(join(root, name));
    const entries = listTree(folder, ({ path }) => !OWN_TESTS.test(path));
    await copyTree(folder, join(dir, name), entries);
  }
}

/** What a sandbox with the host's `/usr` needs besides, to run this Go. */
export const mountsOf = ({ root }: Go): Mount[] => (isInside("/usr", root) ? [] : [{ host: root, path: root }]);

/** The go command's variables in a sandbox. With no home, it keeps no telemetry. */
export function environmentOf({ root }: Go, { cgo = false, tags = [] as string[] } = {}): Record<string, string> {
  return {
    PATH: `${root}/bin:/usr/bin:/bin`,
    HOME: "",
    GOROOT: root,
    GOPATH: "/tmp/go",
    GOCACHE: "/tmp/cache",
    GOMODCACHE: "/modules",
    GOENV: "off",
    GOPROXY: "off",
    GOTOOLCHAIN: "local",
    CGO_ENABLED: cgo ? "1" : "0",
    // conda-forge's Go would look for its own compilers.
    CC: "gcc",
    CXX: "g++",
    // A test's sandbox has the C library, and none of the compiler's own.
    CGO_LDFLAGS: "-O2 -static-libgcc -static-libstdc++",
    GOFLAGS: `-buildvcs=false -gcflags=all=-dwarf=false -tags=${tags.join(",")}`,
    // Less time goes into collecting garbage.
    GOGC: "400",
  };
}
