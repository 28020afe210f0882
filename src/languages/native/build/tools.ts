import type { Context } from "../../../core/context.js";
import type { Mount, Root } from "../../../core/sandbox.js";
import { engineOf } from "../../../sandbox/container/engine.js";
import { describeEnding, type Execution, exec, succeeded } from "../../../sandbox/exec.js";
import { absentFrom, PACKAGE_QUERY, SANDBOX_PACKAGES } from "../../../setup/packages.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { sharedLibraries } from "../../../support/host-command.js";
import { lastLines } from "../../../support/text.js";
import { GiB, MiB } from "../../../support/units.js";
import type { NativeTarget } from "../definition.js";

type WithImage = Pick<NativeTarget, "image">;

const SHOWN_ERROR_LINES = 5;

/** Where a C or C++ target is built and run: in its own image, in the one that the user chose, or with the host's tools. */
export function toolchainOf({ toolchainImage }: Context, { image = toolchainImage }: WithImage = {}): Root {
  return image === undefined ? "toolchain" : { image };
}

/** Runs one of the toolchain's own programs, and returns what it printed. */
export async function askToolchain(
  { sandbox, signal }: Context,
  root: Root,
  argv: string[],
  more: Pick<Execution, "stdin" | "mounts"> = {},
): Promise<string> {
  const limits = { wallSeconds: 600, memoryBytes: 8 * GiB, processes: 64, fileBytes: GiB };
  const result = await exec(sandbox, { ...more, argv, root, limits, outputBytes: 256 * MiB, signal });
  throwIfCancelled(signal);
  if (succeeded(result)) return result.stdout.text;
  const place = typeof root === "object" ? ` in the image ${root.image}` : "";
  const tail = lastLines(result.stderr.text, SHOWN_ERROR_LINES);
  throw new BranchmarkError(`${argv[0]} ${describeEnding(result)}${place}: ${tail}`);
}

/** Resolves once the toolchain has these Debian packages. */
export async function requireTools(context: Context, root: Root, packages: string[]): Promise<void> {
  if (typeof root !== "object") return context.requirePackages([...SANDBOX_PACKAGES, ...packages]);
  await context.requirePackages(SANDBOX_PACKAGES);
  const { listing } = await context.shared(`packages ${root.image}`, async () => ({
    listing: await askToolchain(context, root, PACKAGE_QUERY),
  }));
  const missing = absentFrom(listing, packages);
  if (missing.length > 0) {
    throw new BranchmarkError(
      `The image ${root.image} lacks these packages: ${missing.join(", ")}. Add them to it, as docs/containers.md shows.`,
    );
  }
}

/** The first line of a compiler's `--version`. */
export async function compilerVersion(context: Context, root: Root, compiler: string): Promise<string> {
  const { text } = await context.shared(`version ${JSON.stringify([root, compiler])}`, async () => ({
    text: await askToolchain(context, root, [compiler, "--version"]),
  }));
  return text.split("\n").find((line) => line.includes("version")) ?? text;
}

/** Names a compiler in cache keys. An image's id is part of it, since an image has its own headers and libraries. */
export async function compilerIdentity(context: Context, root: Root, compiler: string): Promise<string> {
  const version = await compilerVersion(context, root, compiler);
  if (typeof root !== "object") return version;
  const engine = await engineOf(context);
  const image = await engine.image(root.image);
  return `${version} ${image.id}`;
}

/** The Node that runs the compiler wrapper, and what must be mounted for it. */
export async function toolchainNode(context: Context, root: Root): Promise<{ path: string; mounts: Mount[] }> {
  if (typeof root === "object") {
    const find = ["env", "PATH=/usr/local/bin:/usr/bin", "node", "-p", "process.execPath"];
    return { path: (await askToolchain(context, root, find)).trim(), mounts: [] };
  }
  const files = [process.execPath, ...(await sharedLibraries([process.execPath]))];
  const outsideRoot = files.filter((path) => !/^\/(usr|lib|lib64)\//.test(path));
  return { path: process.execPath, mounts: outsideRoot.map((path) => ({ host: path, path })) };
}
