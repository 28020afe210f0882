import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import type { Files } from "../../../core/task.js";
import { Pool } from "../../../execution/pool.js";
import { type CompileError, type SourceFunction, type Twin, UnmergeableTwins } from "../../../execution/project.js";
import type { ClasspathEntry, JavaLayout, SourceSet } from "../build/layout.js";
import { COMPILES_EARLY, Jvm, LARGE_PAGES, type Request } from "./jvm.js";
import type { JavaRuntime } from "./runtime.js";

const COMPILE_SECONDS = 1800;
/** The number of requests after which a compiler's JVM is replaced. */
const LIFETIME = 3000;
/** Processors such as Lombok use these packages of javac, and such projects open them to Maven's own JVM too. */
const OPENED_PACKAGES = ["code", "comp", "file", "jvm", "main", "model", "parser", "processing", "tree", "util"];

/** Class files by internal name, such as `java/util/Map$Entry`. */
export type Classes = ReadonlyMap<string, Uint8Array>;

/** A field or method that differs from the clean class's. */
export interface MemberChange {
  name: string;
  exported: boolean;
  /** Whether code that names the member may compile differently after the change. */
  binds: boolean;
}

export interface CompilerOutput {
  /** The path from the set's folder of classes. */
  path: string;
  bytes: Buffer;
  /** The source file. It is left out where an annotation processor made the output. */
  source?: string;
  changes?: MemberChange[];
}

export interface Compilation {
  /** Files of the project, to compile as they are. */
  files?: string[];
  /** Files to compile from these bytes. */
  edited?: Files;
  /** Classes that stand in for those on the classpath. */
  replaced?: Classes;
  /** Classes to hide from the classpath. */
  without?: string[];
  /** A compilation that takes longer counts as a compile error. */
  seconds?: number;
}

/** What is on the classpath of every compilation, after the project's own. */
export interface Extras {
  mounts: Mount[];
  classpath: string[];
}

/** `broken` says that javac itself failed, and cannot be used again. */
type JavacError = CompileError & { broken?: true };
type JavacReply = JavacError | { outputs: (Omit<CompilerOutput, "bytes"> & { bytes: string })[] };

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
    const opens = OPENED_PACKAGES.map((name) => `--add-opens=jdk.compiler/com.sun.tools.javac.${name}=ALL-UNNAMED`);
    const memory = ["-Xmx3g", "-Xmn64m", "-Xss16m", LARGE_PAGES];
    const command = {
      jdk: layout.jdk,
      args: [...opens, ...memory, COMPILES_EARLY, "-cp", "/runtime/classes:/runtime/asm/*", "branchmark.compiler.Main"],
      mounts: [
        { host: runtime.dir, path: "/runtime" },
        { host: layout.project, path: "/project" },
        { host: layout.libraries, path: "/libraries" },
        { host: build, path: "/build" },
        ...extras.mounts,
      ],
      hello: {},
    };
    this.pool = new Pool(() => Jvm.start(context, command), LIFETIME);
  }

  /** Compiles some or all of a set, against those of its classes that are already built. */
  async compile(set: SourceSet, work: Compilation): Promise<CompilerOutput[] | JavacError> {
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

  /** Makes copies of a set's classes that report each function entered. */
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

  /** Makes copies of classes that pass their results to the watcher. */
  async watch(classes: Classes): Promise<Classes> {
    const request = { do: "watch", classes: Object.fromEntries(classes) };
    const reply = await this.ask<{ classes: Record<string, string> }>(request);
    return decoded(reply.classes);
  }

  /** Merges both twins into classes that behave as the twin `behaviour`. The twins must have the same class names. */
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

  private async javac(work: Compilation, settings: Request): Promise<CompilerOutput[] | JavacError> {
    const { files = [], edited = new Map(), replaced = new Map(), without = [], seconds } = work;
    const sources = { files, without, edited: Object.fromEntries(edited), replaced: Object.fromEntries(replaced) };
    const request = { ...settings, ...sources, do: "compile" };
    const tooSlow = { diagnostics: `javac did not finish in ${seconds} s.` };
    const whenLate = seconds === undefined ? undefined : { seconds, reply: tooSlow };
    let reply = await this.ask<JavacReply>(request, whenLate);
    if ("broken" in reply) {
      // The source is to blame for breaking javac only if it also breaks a new one.
      await this.close();
      reply = await this.ask<JavacReply>(request, whenLate);
    }
    if ("diagnostics" in reply) return reply;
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
