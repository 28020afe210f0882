import type { TaskKind } from "../../core/kind.js";

export const WITH_PROGRAM = "with-program";

export const MODES: TaskKind["modes"] = [
  { name: "feedback", description: "a shell, the source, and a verifier that returns the reward" },
  { name: "guided", description: "the same, and the verifier says how far an input got and what turned it away" },
  { name: WITH_PROGRAM, description: "a shell, the source, the verifier, and a build of the program to run" },
  { name: "open-loop", description: "a shell and the source" },
  { name: "one-shot", description: "one prompt and no tools", toolless: true },
];

export const hasVerifier = (mode: string): boolean => ["feedback", "guided", WITH_PROGRAM].includes(mode);
