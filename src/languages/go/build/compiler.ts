import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Files } from "../../../core/task.js";
import { Pool } from "../../../execution/pool.js";
import type { CompileError, Variant } from "../../../execution/project.js";
import { describeEnding } from "../../../sandbox/exec.js";
import { MachineFault } from "../../../support/errors.js";
import { unlessMissing } from "../../../support/files.js";
import { Builder, type BuildSetup, encoded } from "./builder.js";

/** A builder's own cache is in memory and only grows, so the builder is replaced after this many requests. */
const BUILDER_LIFETIME = 120;
const LINK_SECONDS = 900;
/** The go command's words when the machine, and not the code, stopped a build. */
const DISTURBED = /: signal: \w+|no space left on device|cannot allocate memory|resource temporarily unavailable/;

/** What to build a package's test program from. `runtime/go/builder/link.go` explains the fields. */
export interface Recipe {
  dir: string;
  form: "plain" | "traced" | "blind" | "watched";
  edits: Files;
  submitted?: Files;
  hidden?: ReadonlySet<string>;
  only?: string;
  fixed?: Files;
  slots?: boolean[];
}

export interface Program {
  /** The file exists only if there is a test and no problem. */
  path: string;
  /** The names of the tests, by their file. */
  tests: Record<string, string[]>;
  diagnostics?: string;
  forbidden?: string;
  unmergeable?: string;
}

/** Checks edits and links test programs, in as many resident builders as there are calls under way. */
export class Compiler {
  private readonly builders: Pool<Builder>;

  constructor(
    context: Context,
    private readonly setup: BuildSetup,
  ) {
    this.builders = new Pool(() => Builder.start(context, setup), BUILDER_LIFETIME);
  }

  async check(edits: Files): Promise<Variant | CompileError> {
    if (edits.size === 0) return { edits, changesApi: false };
    const { diagnostics, changesApi } = await this.builders.use(async (builder) => ({
      result: await builder.ask<{ diagnostics?: string; changesApi: boolean }>({ check: encoded(edits) }),
      reusable: true,
    }));
    return diagnostics ? { diagnostics } : { edits, changesApi };
  }

  /** Writes the program to `path`, which must be in the cache's scratch space. */
  async link(recipe: Recipe, path: string): Promise<Program> {
    const first = await this.linkOnce(recipe, path);
    if (!DISTURBED.test(first.diagnostics ?? "")) return first;
    // A test can put any words into a compiler's error. Those are the same each time.
    const second = await this.linkOnce(recipe, path);
    if (!DISTURBED.test(second.diagnostics ?? "") || recipe.submitted) return second;
    throw new MachineFault(`The Go compiler was disturbed:\n${second.diagnostics}`);
  }

  private linkOnce({ edits, submitted, hidden = new Set(), fixed, ...rest }: Recipe, path: string): Promise<Program> {
    // An overlay takes only files.
    const folders = new Set([...hidden].map(dirname));
    const link = {
      ...rest,
      edits: encoded(edits),
      submitted: submitted && encoded(submitted),
      fixed: fixed && encoded(fixed),
      hidden: [...hidden].filter((path) => !folders.has(path)),
      tags: this.setup.tags,
    };
    return this.builders.use<Program>(async (builder) => {
      const answer = await builder.tryAsking<Omit<Program, "path">>({ link }, LINK_SECONDS);
      if ("reply" in answer) {
        await unlessMissing(rename(join(builder.out.dir, "program"), path));
        const isDisturbed = DISTURBED.test(answer.reply.diagnostics ?? "");
        return { result: { ...answer.reply, path }, reusable: !isDisturbed };
      }
      // A submitted test can ask too much of the compiler.
      if (!submitted || !["timeout", "out-of-memory"].includes(answer.lost.ended))
        throw builder.resident.failure("Go's builder", answer.lost);
      const diagnostics = `The compiler ${describeEnding(answer.lost)}.`;
      return { result: { path, tests: {}, diagnostics }, reusable: false };
    });
  }

  close(): Promise<void> {
    return this.builders.close();
  }
}
