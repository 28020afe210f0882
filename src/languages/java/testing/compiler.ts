import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import type { Files } from "../../../core/task.js";
import { Pool } from "../../../execution/pool.js";
import { type CompileError, type SourceFunction, type Twin, UnmergeableTwins } from "../../../execution/project.js";
import type { ClasspathEntry, JavaLayout, SourceSet } from "../build/layout.js";
import { Jvm, type Request } from "./jvm.js";
import type { JavaRuntime } from "./runtime.js";

const COMPILE_SECONDS = 1800;
const LIFETIME = 3000;

/** Class files by internal name, such as `java/util/Map$Entry`. */
export type Classes = ReadonlyMap<string, Uint8Array>;

export interface MemberChange {
  name: string;
  exported: boolean;
  /** Whether code that names it may compile differently now. */
  binds: boolean;
}

export interface CompilerOutput {
  /** Under the set's folder of classes. */
  path: string;
  bytes: Buffer;
  /** Left out where an annotation processor made it. */
  source?: string;
  changes?: MemberChange[];
}

export interface Compilation {
  /** Of the project, unchanged. */
  files?: string[];
  edited?: Files;
  /** They stand in for those on the classpath. */
  replaced?: Classes;
  without?: string[];
  seconds?: number;
}

/** What is on the classpath of every compilation, after the project's own. */
export interface Extras {
  mounts: Mount[];
  classpath: string[];
}

export const classFolder = (set: string): string => `/build/classes/${set}`;

export const inSandbox = (entry: ClasspathEntry): string =>
  "set" in entry ? classFolder(entry.set) : `/libraries/${entry.library}`;

const decoded = (classes: Record<string, string>): Classes =>
  new Map(Object.entries(classes).map(([name, bytes]) => [name, Buffer.from(bytes, "base64")]));

/** Resident javac for one build. It sees clean classes, so only its diagnostics may reach an agent. */
export class Compiler {
  private readonly pool: Pool<Jvm>;

  constructor(
    context: Context,
    layout: JavaLayout,
    runtime: JavaRuntime,
    build: string,
    private readonly extras: Extras = { mounts: [], classpath: [] },
  ) {
    const command = {
      jdk: layout.jdk,
      args: ["-Xmx3g", "-Xmn128m", "-Xss16m", "-cp", "/runtime/classes:/runtime/asm/*"],
      mounts: [
        { host: runtime.dir, path: "/runtime" },
        { host: layout.project, path: "/project" },
        { host: layout.libraries, path: "/libraries" },
        { host: build, path: "/build" },
        ...extras.mounts,
      ],
      hello: {},
    };
    // Processors such as Lombok reach into javac, and Maven's own JVM is given leave for that by such projects.
    const opens = "code comp file jvm main model parser processing tree util"
      .split(" ")
      .map((name) => `--add-opens=jdk.compiler/com.sun.tools.javac.${name}=ALL-UNNAMED`);
    const args = [...opens, ...command.args, "branchmark.compiler.Main"];
    this.pool = new Pool(() => Jvm.start(context, { ...command, args }), LIFETIME);
  }

  /** Compiles some or all of a set, against those of its classes that are already built. */
  async compile(set: SourceSet, work: Compilation): Promise<CompilerOutput[] | CompileError> {
    const others = set.classpath.map(inSandbox);
    return this.javac(work, {
      options: set.options,
      classpath: [classFolder(set.name), ...others, ...this.extras.classpath],
      processorPath: set.processorPath?.map(inSandbox) ?? others,
      baseline: classFolder(set.name),
    });
  }

  /** Compiles code that calls the project and is no part of it. */
  compileDriver(work: Compilation, entries: ClasspathEntry[]): Promise<CompilerOutput[] | CompileError> {
    const options = ["-proc:none", "-nowarn", "-encoding", "UTF-8"];
    const classpath = ["/runtime/classes", ...entries.map(inSandbox), ...this.extras.classpath];
    return this.javac(work, { options, classpath });
  }

  /** Copies of a set's classes that report each function entered. */
  async trace(
    set: SourceSet,
    classes: { name: string; source: string }[],
    firstFunction: number,
  ): Promise<{ functions: SourceFunction[]; classes: Classes }> {
    const files = [...new Set(classes.map(({ source }) => source))].sort();
    const request = { do: "trace", files, classes, firstFunction, options: set.options, folder: classFolder(set.name) };
    const reply = await this.ask<{ functions: SourceFunction[]; classes: Record<string, string> }>(request);
    return { functions: reply.functions, classes: decoded(reply.classes) };
  }

  /** Copies of classes that hand their results to the watcher. */
  async watch(classes: Classes): Promise<Classes> {
    const request = { do: "watch", classes: Object.fromEntries(classes) };
    return decoded((await this.ask<{ classes: Record<string, string> }>(request)).classes);
  }

  /** Both twins must have the same names. */
  async blind(twins: Record<Twin, Classes>, behaviour: Twin): Promise<Classes> {
    const reply = await this.ask<{ classes: Record<string, string> } | { problem: string }>({
      do: "blind",
      shown: Object.fromEntries(twins.buggy),
      other: Object.fromEntries(twins.fixed),
      behaviour: behaviour === "buggy" ? 0 : 1,
    });
    if ("problem" in reply) throw new UnmergeableTwins(`The twins do not fit in one class file: ${reply.problem}`);
    return decoded(reply.classes);
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private async javac(work: Compilation, settings: Request): Promise<CompilerOutput[] | CompileError> {
    const { files = [], edited = new Map(), replaced = new Map(), without = [], seconds } = work;
    type Reply =
      (CompileError & { broken?: true }) | { outputs: (Omit<CompilerOutput, "bytes"> & { bytes: string })[] };
    const sources = { files, without, edited: Object.fromEntries(edited), replaced: Object.fromEntries(replaced) };
    const attempt = (): Promise<Reply> =>
      this.ask<Reply>(
        { ...settings, ...sources, do: "compile" },
        seconds === undefined
          ? undefined
          : { seconds, reply: { diagnostics: `javac did not finish in ${seconds} s.` } },
      );
    let reply = await attempt();
    // The source is to blame for breaking javac only if it also breaks a new one.
    if ("broken" in reply) reply = await this.close().then(attempt);
    if ("diagnostics" in reply) return { diagnostics: reply.diagnostics };
    return reply.outputs.map((output) => ({ ...output, bytes: Buffer.from(output.bytes, "base64") }));
  }

  private ask<T extends object>(request: Request, whenLate?: { seconds: number; reply: T }): Promise<T> {
    return this.pool.use(async (jvm) => {
      const answer = await jvm.ask<T>(request, whenLate?.seconds ?? COMPILE_SECONDS);
      if ("reply" in answer) return { result: answer.reply, reusable: !("broken" in answer.reply) };
      if (whenLate && answer.lost.ended === "timeout") return { result: whenLate.reply, reusable: false };
      throw jvm.failure("The Java compiler", answer.lost);
    });
  }
}
