import { createInterface } from "node:readline";
import { z } from "zod";
import type { Context } from "../../../core/context.js";
import type { Root, SandboxProcess } from "../../../core/sandbox.js";
import { describeEnding, Output } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { GiB, KiB, MiB } from "../../../support/units.js";
import { llvmTool } from "../build/llvm.js";
import { type Address, FRAME } from "./report.js";

/** A function, demangled. `file` is empty where the module has no line tables. */
export interface Location {
  function: string;
  file: string;
  line: number;
  column: number;
}

const Answer = z.object({
  ModuleName: z.string().default(""),
  Error: z.object({ Message: z.string() }).optional(),
  Symbol: z
    .array(z.object({ FunctionName: z.string(), FileName: z.string(), Line: z.number(), Column: z.number() }))
    .default([]),
});

interface Running {
  child: SandboxProcess;
  lines: AsyncIterator<string>;
  errors: Output;
}

/** A resident `llvm-symbolizer` for one build. It is asked about each address once. */
export class Symbolizer {
  private readonly known = new Map<string, Promise<Location[]>>();
  private running: Promise<Running> | undefined;

  constructor(
    private readonly context: Context,
    private readonly root: Root,
    private readonly out: string,
  ) {}

  /** Innermost first, where functions were inlined. */
  locate({ module, offset }: Address): Promise<Location[]> {
    if (module === "" || module.includes('"')) return Promise.resolve([]);
    const query = `"${module}" ${offset}\n`;
    const found = this.known.get(query) ?? this.ask(query);
    this.known.set(query, found);
    found.catch(() => this.known.delete(query));
    return found;
  }

  /** The report as the sanitizer would have printed it with symbols. */
  async annotate(report: string): Promise<string> {
    const lines = report.split("\n").map(async (text) => {
      const [, index, pc, module = "", offset = ""] = FRAME.exec(text) ?? [];
      const locations = await this.locate({ module, offset });
      const named = locations.map(({ function: name, file, line, column }) => {
        const place = file ? `${file}:${line}:${column}` : `(${module}+${offset})`;
        return `    #${index} ${pc} in ${name} ${place}`;
      });
      return named.length > 0 ? named.join("\n") : text;
    });
    // A build's id is a hash of the code, and no help to a reader.
    return (await Promise.all(lines)).join("\n").replace(/ \(BuildId: \w+\) ?/g, "");
  }

  async close(): Promise<void> {
    const running = await this.running?.catch(() => undefined);
    running?.child.kill();
    await running?.child.ending.catch(() => {});
  }

  private async ask(query: string): Promise<Location[]> {
    this.running ??= this.start();
    const running = this.running;
    const { child, lines, errors } = await running;
    child.stdin.write(query);
    const { value, done } = await lines.next();
    if (done) {
      if (this.running === running) this.running = undefined;
      const ending = await child.ending;
      throwIfCancelled(this.context.signal);
      throw new BranchmarkError(`llvm-symbolizer ${describeEnding(ending)}.\n${errors.text}`.trim());
    }
    const answer = Answer.parse(JSON.parse(value));
    // Without its frames, a fault in the harness would be mistaken for the target's.
    if (answer.Error && answer.ModuleName.startsWith("/out/"))
      throw new BranchmarkError(`llvm-symbolizer cannot read ${answer.ModuleName}: ${answer.Error.Message}`);
    return answer.Symbol.filter(({ FunctionName }) => FunctionName !== "").map(
      ({ FunctionName, FileName, Line, Column }) => ({
        function: FunctionName,
        // Without line tables it gives the bare name that the symbol table has for a local function's file.
        file: Line === 0 && !FileName.includes("/") ? "" : FileName,
        line: Line,
        column: Column,
      }),
    );
  }

  private async start(): Promise<Running> {
    const child = await this.context.sandbox.spawn({
      argv: [llvmTool("llvm-symbolizer"), "--output-style=JSON", "--inlines", "--no-debuginfod"],
      root: this.root,
      mounts: [{ host: this.out, path: "/out" }],
      limits: { memoryBytes: 8 * GiB, processes: 64, fileBytes: MiB },
      signal: this.context.signal,
    });
    child.ending.catch(() => {});
    const errors = new Output(4 * KiB);
    child.stderr.on("data", (chunk: Buffer) => errors.add(chunk));
    return { child, errors, lines: createInterface({ input: child.stdout })[Symbol.asyncIterator]() };
  }
}
