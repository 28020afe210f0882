import { realpath } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { z } from "zod";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { BranchmarkError } from "../../../support/errors.js";
import { isInside, writeReadable } from "../../../support/files.js";
import { findProgram } from "../../../support/host-command.js";
import { runClient } from "../../../targets/registries/client.js";

/** The first version in which a program can have its crashes reported to a channel of its own. */
const OLDEST = "1.23.0";
const USUAL_PLACE = "/usr/local/go/bin";
const ADVICE = `Branchmark needs Go ${OLDEST} or later. Install one from https://go.dev/dl/, and put it on PATH.`;

export interface Go {
  /** Its GOROOT, with no link in it. */
  root: string;
  /** Such as "1.26.1". */
  version: string;
}

const Settings = z.object({ GOROOT: z.string(), GOVERSION: z.string().default("") });

/** Orders versions such as "1.9" and "1.23.4". */
export const compareVersions = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

/**
 * The user's Go. If that is older than `required`, the go command gets a newer one as it would for the project, unless
 * the user's settings forbid that.
 */
export function installedGo(context: Context, required = OLDEST): Promise<Go> {
  const wanted = compareVersions(required, OLDEST) > 0 ? required : OLDEST;
  return context.shared(`go ${wanted}`, async () => {
    const program = await findProgram("go", [process.env.PATH, USUAL_PLACE].join(delimiter));
    if (!program) throw new BranchmarkError(`Go is not installed. ${ADVICE}`);
    const printed = await context.cache.withScratch(async (cwd) => {
      await writeReadable(join(cwd, "go.mod"), `module wanted\n\ngo ${wanted}\n`);
      const options = { cwd, env: { ...process.env, GOWORK: "off" }, signal: context.signal };
      return runClient(`Finding Go ${wanted}`, [program, "env", "-json", "GOROOT", "GOVERSION"], options);
    });
    const { GOROOT, GOVERSION } = Settings.parse(JSON.parse(printed));
    const version = /go(\d\S*)/.exec(GOVERSION)?.[1] ?? "0";
    if (compareVersions(version, OLDEST) < 0) throw new BranchmarkError(`${program} is Go ${version}. ${ADVICE}`);
    if (compareVersions(version, wanted) < 0)
      throw new BranchmarkError(
        `The project needs Go ${wanted}, and ${program} is Go ${version}. Install a newer one, or set GOTOOLCHAIN=auto.`,
      );
    return { root: await realpath(GOROOT), version };
  });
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
    // A test's sandbox has the C library, and none of the compiler's own.
    CGO_LDFLAGS: "-O2 -static-libgcc -static-libstdc++",
    GOFLAGS: `-buildvcs=false -gcflags=all=-dwarf=false -tags=${tags.join(",")}`,
    // Less time goes into collecting garbage.
    GOGC: "400",
  };
}
