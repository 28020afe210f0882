import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { z } from "zod";
import type { Context } from "../../core/context.js";
import { BranchmarkError, FatalError } from "../../support/errors.js";
import { makeDir } from "../../support/files.js";
import { findProgram, type HostOptions, type HostResult, runOnHost } from "../../support/host-command.js";
import { packageFile } from "../../support/package-files.js";
import { lastLines } from "../../support/text.js";

const ENGINES = ["podman", "docker"] as const;
export type EngineName = (typeof ENGINES)[number];

const ANSWER_SECONDS = 30;
const MAX_OPEN_FILES = 1 << 20;
const BUILD_LOG_LINES = 15;
const ERROR_LINES = 5;

export interface Image {
  id: string;
  env: Record<string, string>;
  workdir: string;
}

const Inspected = z.tuple([
  z.object({
    Id: z.string(),
    Config: z.object({ Env: z.array(z.string()).nullish(), WorkingDir: z.string().nullish() }).nullish(),
  }),
]);

/** Podman or Docker, through its command line. It pulls no image by itself, but for the base of one that it builds. */
export class Engine {
  private readonly owner = `branchmark.owner=${randomUUID()}`;
  private readonly images = new Map<string, Image>();
  private hasReaper = false;

  private constructor(
    readonly name: EngineName,
    /** The program, and the options that go before any command. */
    readonly argv: [string, ...string[]],
    readonly rootless: boolean,
  ) {}

  /** Opens the engine with this name, or else the first that is installed. */
  static async open(wanted?: EngineName): Promise<Engine> {
    const names = wanted ? [wanted] : ENGINES;
    for (const name of names) {
      const program = await findProgram(name);
      if (!program) continue;
      const options = name === "podman" ? await podmanRuntime() : [];
      const argv: Engine["argv"] = [program, ...options];
      return new Engine(name, argv, await isRootless(name, argv));
    }
    throw new FatalError(`This needs ${names.join(" or ")}, which is not installed. See docs/containers.md.`);
  }

  run(args: string[], options?: HostOptions): Promise<HostResult> {
    return runOnHost([...this.argv, ...args], options);
  }

  /** Returns the command's output. If it fails, `what` completes the message "podman cannot ...". */
  async runOrThrow(what: string, args: string[], options?: HostOptions): Promise<string> {
    const result = await this.run(args, options);
    if (result.code !== 0) throw this.failure(what, result);
    return result.stdout;
  }

  /** A name keeps meaning the image that it first meant, so one run never mixes two. */
  async findImage(name: string): Promise<Image | undefined> {
    if (this.images.has(name)) return this.images.get(name);
    const result = await this.run(["image", "inspect", name]);
    if (result.code !== 0) {
      if (/no such image|image not known/i.test(result.stderr)) return undefined;
      throw this.failure(`read the image ${name}`, result);
    }
    const [{ Id, Config }] = Inspected.parse(JSON.parse(result.stdout));
    const assignments = (Config?.Env ?? []).map((text) => text.split(/=(.*)/s, 2));
    const image = {
      id: Id.replace("sha256:", ""),
      env: Object.fromEntries(assignments),
      workdir: Config?.WorkingDir || "/",
    };
    this.images.set(name, image);
    return image;
  }

  async image(name: string): Promise<Image> {
    const image = await this.findImage(name);
    if (image) return image;
    throw new BranchmarkError(`${this.name} has no image ${name}. Build it, or run: ${this.name} pull ${name}`);
  }

  /** `dir` is the build's context. Its steps have the network, as in any build. */
  async build(tag: string, dir: string, options: string[], signal: AbortSignal): Promise<Image> {
    const limits = this.name === "podman" ? inheritedLimits() : [];
    const result = await this.run(["build", "--tag", tag, ...limits, ...options, dir], { signal });
    if (result.code !== 0) {
      const logs = [result.stdout, result.stderr].map((text) => lastLines(text, BUILD_LOG_LINES));
      throw new BranchmarkError(`${this.name} cannot build ${tag}:\n${logs.join("\n")}`);
    }
    this.images.delete(tag);
    return this.image(tag);
  }

  /** The options of every container of ours. It has no network unless asked, and is removed if this process dies. */
  containerOptions(name: string, mostProcesses?: number, network = false): string[] {
    this.startReaper();
    return [
      ...["--name", name, "--label", this.owner, "--pull", "never", "--log-driver", "none"],
      ...["--network", network ? "host" : "none"],
      ...["--no-healthcheck", ...inheritedLimits(mostProcesses)],
      ...(this.name === "podman" ? ["--http-proxy=false", "--systemd=false"] : []),
    ];
  }

  /** Lends out a container that has not been started. `args` are its options, its image and its arguments. */
  async withContainer<T>(args: string[], work: (name: string) => Promise<T>): Promise<T> {
    const name = containerName();
    await this.runOrThrow("create a container", ["create", ...this.containerOptions(name), ...args]);
    return work(name).finally(() => this.remove(name));
  }

  async remove(container: string): Promise<void> {
    await this.run([...this.removal, container]);
  }

  /** Copies what a container's folder holds into `to`. False if it has no such folder. */
  async copyFrom(container: string, folder: string, to: string): Promise<boolean> {
    const result = await this.run(["cp", `${container}:${folder}/.`, await makeDir(to)]);
    if (result.code === 0) return true;
    if (/could not (be found|find)|no such container:path|daemon: no such file|not a directory/i.test(result.stderr))
      return false;
    throw this.failure(`copy ${folder} out of a container`, result);
  }

  /** Like `copyFrom`, for an image, of which nothing is run. */
  async copyOut(image: string, folder: string, to: string): Promise<boolean> {
    const { id } = await this.image(image);
    return this.withContainer(["--entrypoint", "/bin/true", id], (name) => this.copyFrom(name, folder, to));
  }

  private get removal(): string[] {
    return ["rm", "--force", "--volumes", ...(this.name === "podman" ? ["--time", "0"] : [])];
  }

  private failure(what: string, { stderr }: HostResult): Error {
    return new BranchmarkError(`${this.name} cannot ${what}: ${lastLines(stderr, ERROR_LINES)}`);
  }

  /** A container is the engine's child and would outlive a `kill -9` of this process. The reaper then removes it. */
  private startReaper(): void {
    if (this.hasReaper) return;
    this.hasReaper = true;
    const reaper = spawn("/bin/sh", [packageFile("runtime/shell/reaper.sh"), this.owner, ...this.argv], {
      env: { ...process.env, REMOVAL: this.removal.join(" ") },
      stdio: ["pipe", "ignore", "ignore"],
      cwd: "/",
      detached: true,
    });
    reaper.on("error", () => {}).unref();
    (reaper.stdin as Socket).unref();
  }
}

export const containerName = (): string => `branchmark-${randomUUID()}`;

/** The engine that the user chose as the sandbox, or else the one that is installed. */
export const engineOf = (context: Context): Promise<Engine> =>
  context.shared("engine", () => Engine.open(ENGINES.find((name) => name === context.sandbox.name)));

/** crun, Podman's default, refuses a machine that mounts both versions of cgroups. */
async function podmanRuntime(): Promise<string[]> {
  return existsSync("/sys/fs/cgroup/unified") && (await findProgram("runc")) ? ["--runtime", "runc"] : [];
}

async function isRootless(name: EngineName, argv: Engine["argv"]): Promise<boolean> {
  const format = name === "podman" ? "{{if .Host.Security.Rootless}}rootless{{end}}" : "{{.SecurityOptions}}";
  const signal = AbortSignal.timeout(ANSWER_SECONDS * 1000);
  const { code, stdout, stderr } = await runOnHost([...argv, "info", "--format", format], { signal }).catch((error) => {
    throw signal.aborted ? new FatalError(`${name} gave no answer in ${ANSWER_SECONDS} seconds.`) : error;
  });
  if (code !== 0) throw new FatalError(`${name} does not work here: ${lastLines(stderr, ERROR_LINES)}`);
  return stdout.includes("rootless");
}

/** An engine's own defaults can lie above what this machine allows, and then no container starts. */
function inheritedLimits(mostProcesses = Number.POSITIVE_INFINITY): string[] {
  const table = readFileSync("/proc/self/limits", "utf8");
  const hardLimit = (row: string): number => {
    const digits = new RegExp(`^Max ${row} +\\S+ +(\\d+)`, "m").exec(table)?.[1];
    return digits === undefined ? Number.POSITIVE_INFINITY : Number(digits);
  };
  // Podman lowers its own limit to the number of process ids, and may not be able to raise a container's again.
  const processIds = Number(readFileSync("/proc/sys/kernel/pid_max", "utf8"));
  const processes = Math.min(mostProcesses, hardLimit("processes"), processIds);
  const files = Math.min(hardLimit("open files"), MAX_OPEN_FILES);
  return ["--ulimit", `nofile=${files}`, "--ulimit", `nproc=${processes}`];
}
