import { spawn } from "node:child_process";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import type { Command, Mount, Root, Sandbox, SandboxProcess } from "../../core/sandbox.js";
import type { Cache } from "../../support/cache.js";
import { BranchmarkError } from "../../support/errors.js";
import { makeDir, statIfPresent } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import { runOnHost } from "../../support/host-command.js";
import { runsAsRoot } from "../bubblewrap-arguments.js";
import { chownToSandboxUser } from "../ownership.js";
import { rootLayout } from "../roots.js";
import { runArguments } from "./arguments.js";
import { containerName, Engine, type EngineName } from "./engine.js";
import { supervise } from "./supervise.js";

interface Base {
  image: string;
  mounts: Mount[];
}

/** Runs each command in a container of its own. The host's two roots are mounted into an image that holds only links. */
export class ContainerSandbox implements Sandbox {
  readonly name: string;
  private engine: Promise<Engine> | undefined;
  private readonly bases = new Map<string, Promise<Base>>();

  /** Without an engine's name, the one that is installed. */
  constructor(
    private readonly cache: Cache,
    private readonly engineName?: EngineName,
  ) {
    this.name = engineName ?? "container";
  }

  async spawn(command: Command): Promise<SandboxProcess> {
    this.engine ??= Engine.open(this.engineName);
    const engine = await this.engine;
    const base = await this.baseOf(engine, command.root);
    const own = command.mounts ?? [];
    for (const { host } of own)
      if (!(await statIfPresent(host))) throw new BranchmarkError(`The sandbox cannot start: ${host} does not exist.`);
    if (runsAsRoot()) await chownToSandboxUser(own.flatMap(({ host, writable }) => (writable ? [host] : [])));

    const name = containerName();
    const [program, ...options] = engine.argv;
    const args = runArguments(engine, name, base.image, { ...command, mounts: [...base.mounts, ...own] });
    // Its own process group keeps a terminal's Ctrl-C from looking like the command's own failure.
    return supervise(engine, name, spawn(program, [...options, ...args], { detached: true }), command);
  }

  private async baseOf(engine: Engine, root: Root): Promise<Base> {
    if (typeof root === "object") return { image: (await engine.image(root.image)).id, mounts: [] };
    const base =
      this.bases.get(root) ??
      rootLayout(root, this.cache).then(async ({ mounts, links }) => ({
        mounts,
        image: await this.imageOfLinks(engine, links),
      }));
    this.bases.set(root, base);
    base.catch(() => this.bases.delete(root));
    return base;
  }

  private async imageOfLinks(engine: Engine, links: Record<string, string>): Promise<string> {
    const tag = `localhost/branchmark-root:${digestOf(links).slice(0, 16)}`;
    if (!(await engine.findImage(tag))) {
      await this.cache.withScratch(async (scratch) => {
        const [root, archive] = [await makeDir(join(scratch, "root")), join(scratch, "root.tar")];
        await makeDir(join(root, "etc"));
        for (const [path, content] of Object.entries(links)) await symlink(content, join(root, path));
        const { code, stderr } = await runOnHost(["tar", "--owner=0", "--group=0", "-C", root, "-cf", archive, "."]);
        if (code !== 0) throw new BranchmarkError(`tar failed: ${stderr.trim()}`);
        await engine.runOrThrow("import an empty image", ["import", archive, tag]);
      });
    }
    return (await engine.image(tag)).id;
  }
}
