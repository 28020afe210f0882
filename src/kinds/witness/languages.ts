import type { Context } from "../../core/context.js";
import type { JavaTarget } from "../../core/target.js";
import { javaProject } from "../../execution/java/project.js";
import type { Project } from "../../execution/project.js";
import type { Rewriter } from "../../rewriting/contract.js";

export type WitnessTarget = JavaTarget;

interface LanguageSupport {
  project(context: Context, target: WitnessTarget): Promise<Project>;
  /** Loaded on demand, since only `make` needs a parser. */
  rewriter(): Promise<Rewriter>;
}

export const LANGUAGES: Record<WitnessTarget["language"], LanguageSupport> = {
  java: {
    project: javaProject,
    rewriter: async () => (await import("../../rewriting/java/rewriter.js")).javaRewriter,
  },
};

export const projectOf = (context: Context, target: WitnessTarget): Promise<Project> =>
  LANGUAGES[target.language].project(context, target);
