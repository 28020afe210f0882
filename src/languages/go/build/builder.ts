import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Files } from "../../../core/task.js";
import type { Answer } from "../../../execution/conversation.js";
import { Resident } from "../resident.js";
import { environmentOf, mountsOf } from "./installed.js";
import type { Modules } from "./modules.js";
import { type HeldFolder, holdScratch } from "./scratch.js";
import { BUILD_LIMITS, BUILD_SECONDS, type Tools } from "./tools.js";

/** What a builder works with. */
export interface BuildSetup {
  modules: Modules;
  tools: Tools;
  tags: string[];
  cgo: boolean;
  /** The read-only parts of the build cache. */
  layers: string[];
  /** The folder with `index.json`, once there is one. */
  indexDir?: string;
}

/** Files as the builder reads them from JSON. */
export function encoded(files: Files): Record<string, string> {
  return Object.fromEntries([...files].map(([path, bytes]) => [path, Buffer.from(bytes).toString("base64")]));
}

/** The program of `runtime/go/builder`. No test ever runs in its sandbox, which holds the clean code. */
export class Builder {
  requests = 0;

  private constructor(
    readonly resident: Resident,
    /** Where it writes its results. */
    readonly out: HeldFolder,
  ) {}

  static async start(context: Context, setup: BuildSetup): Promise<Builder> {
    const { modules, tools, layers, indexDir } = setup;
    const out = await holdScratch(context);
    const mounts = [
      ...mountsOf(modules.go),
      { host: join(tools.dir, "bin"), path: "/tools" },
      { host: join(tools.dir, "imported"), path: "/runtime" },
      { host: modules.root, path: "/project" },
      { host: modules.cache, path: "/modules" },
      ...layers.map((host, index) => ({ host, path: `/layers/${index}` })),
      ...(indexDir ? [{ host: indexDir, path: "/index" }] : []),
      { host: out.dir, path: "/out", writable: true },
    ];
    const env = { ...environmentOf(modules.go, setup), GOWORK: modules.hasWorkspace ? "/project/go.work" : "off" };
    const command = { argv: ["/tools/builder"], root: "toolchain" as const, mounts, env, limits: BUILD_LIMITS };
    try {
      return new Builder(await Resident.start(context, "Go's builder", command), out);
    } catch (error) {
      await out.remove();
      throw error;
    }
  }

  tryAsking<T>(request: object, wallSeconds: number): Promise<Answer<T>> {
    this.requests++;
    return this.resident.ask(request, wallSeconds);
  }

  async ask<T>(request: object): Promise<T> {
    const answer = await this.tryAsking<T>(request, BUILD_SECONDS);
    if ("lost" in answer) throw this.resident.failure("The build of the Go project", answer.lost);
    return answer.reply;
  }

  async close(): Promise<void> {
    await this.resident.conversation.close();
    await this.out.remove();
  }
}
