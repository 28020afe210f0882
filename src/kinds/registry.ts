import type { TaskKind } from "../core/kind.js";
import type { Manifest } from "../core/language.js";
import { takesInputs } from "../loading/manifest.js";
import { choose } from "../support/errors.js";
import { arena } from "./arena/kind.js";
import { crash } from "./crash/kind.js";
import { guarded } from "./guard.js";
import { harbor } from "./harbor/kind.js";
import { hunt } from "./hunt/kind.js";
import { reach } from "./reach/kind.js";
import { witness } from "./witness/kind.js";

export const KINDS: TaskKind[] = [reach, arena, crash, witness, hunt, harbor].map((kind) => guarded(kind as TaskKind));

export const kindNamed = (name: string): TaskKind => choose("kind", name, KINDS);

export const modeOf = (kind: TaskKind, name: string = kind.modes[0].name): string =>
  choose(`${kind.name} mode`, name, kind.modes).name;

/** Why a target can give no tasks of a kind, if it cannot. */
export function unfitFor(kind: TaskKind, manifest: Manifest): string | undefined {
  if (!kind.languages.includes(manifest.language)) return `is in ${manifest.language}`;
  return kind.needsHarness && !takesInputs(manifest) ? "has no harness" : undefined;
}
