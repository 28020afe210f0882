import type { Context } from "../../core/context.js";
import type { InterpretedTarget, JavaTarget } from "../../core/target.js";
import type { Project } from "../../execution/project.js";
import type { InterpreterOf } from "../../languages/interpreted/testing/interpreter.js";
import { interpretedProject } from "../../languages/interpreted/testing/project.js";
import { javaProject } from "../../languages/java/testing/project.js";
import { nodeInterpreter } from "../../languages/javascript/interpreter.js";
import { pythonInterpreter } from "../../languages/python/interpreter.js";
import type { Rewriter } from "../../rewriting/contract.js";

export type WitnessTarget = JavaTarget | InterpretedTarget;

interface LanguageSupport {
  project(context: Context, target: WitnessTarget): Promise<Project>;
  /** Loaded on demand, since only `make` needs a parser. */
  rewriter(): Promise<Rewriter>;
}

const runBy = (interpreter: InterpreterOf) => (context: Context, target: InterpretedTarget) =>
  interpretedProject(context, target, interpreter);

export const LANGUAGES: Record<WitnessTarget["language"], LanguageSupport> = {
  java: {
    project: javaProject,
    rewriter: async () => (await import("../../languages/java/rewriting/rewriter.js")).javaRewriter,
  },
  javascript: {
    project: runBy(nodeInterpreter),
    rewriter: async () => (await import("../../languages/javascript/rewriting/rewriter.js")).javascriptRewriter,
  },
  typescript: {
    project: runBy(nodeInterpreter),
    rewriter: async () => (await import("../../languages/javascript/rewriting/rewriter.js")).typescriptRewriter,
  },
  python: {
    project: runBy(pythonInterpreter),
    rewriter: async () => (await import("../../languages/python/rewriting/rewriter.js")).pythonRewriter,
  },
};

export const projectOf = (context: Context, target: WitnessTarget): Promise<Project> =>
  LANGUAGES[target.language].project(context, target);
