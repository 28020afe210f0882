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
import { writableFolders } from "../disk-watch.js";
import { chownToSandboxUser } from "../ownership.js";
import { type HostRoot, rootLayout } from "../roots.js";
import { runArguments } from "./arguments.js";
import { containerName, Engine, type EngineName } from "./engine.js";
import { supervise } from "./supervise.js";

/** What gives a container its root file system. */
interface Base {
  image: string;
  mounts: Mount[];
}

/** Runs each command in a container of its own. The host's two roots are mounted into an image that holds only links. */
export class ContainerSandbox implements Sandbox {
  readonly name: string;
  private engine: Promise<Engine> | undefined;
  private readonly bases = new Map<string, Promise<Base>>();

  /** Without an engine's name, it uses the one that is installed. */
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
    const mounts = command.mounts ?? [];
    for (const { host } of mounts)
      if (!(await statIfPresent(host))) throw new BranchmarkError(`The sandbox cannot start: ${host} does not exist.`);
    if (runsAsRoot()) await chownToSandboxUser(writableFolders(command));

    const name = containerName();
    const [program, ...options] = engine.argv;
    // A command's mount takes the place of the root's, and an engine refuses two at one path.
    const rootMounts = base.mounts.filter((own) => !mounts.some(({ path }) => path === own.path));
    const args = runArguments(engine, name, base.image, { ...command, mounts: [...rootMounts, ...mounts] });
    // Its own process group keeps a terminal's Ctrl-C from looking like the command's own failure.
    return supervise(engine, name, spawn(program, [...options, ...args], { detached: true }), command);
  }

  private async baseOf(engine: Engine, root: Root): Promise<Base> {
    if (typeof root === "object") return { image: (await engine.image(root.image)).id, mounts: [] };
    const base = this.bases.get(root) ?? this.makeBase(engine, root);
    this.bases.set(root, base);
    base.catch(() => this.bases.delete(root));
    return base;
  }

  private async makeBase(engine: Engine, root: HostRoot): Promise<Base> {
    const { mounts, links } = await rootLayout(root, this.cache);
    return { mounts, image: await this.imageOfLinks(engine, links) };
  }

  private async imageOfLinks(engine: Engine, links: Record<string, string>): Promise<string> {
    const tag = `localhost/branchmark-root:${digestOf(links).slice(0, 16)}`;
    if (!(await engine.findImage(tag))) {
      await this.cache.withScratch(async (scratch) => {
        const root = await makeDir(join(scratch, "root"));
        const archive = join(scratch, "root.tar");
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
