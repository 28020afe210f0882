import type { TaskKind } from "../core/kind.js";
import { choose } from "../support/errors.js";
import { reach } from "./reach/kind.js";
import { witness } from "./witness/kind.js";

export const KINDS: TaskKind[] = [reach, witness];

export const kindNamed = (name: string): TaskKind => choose("kind", name, KINDS);

export const modeOf = (kind: TaskKind, name: string = kind.modes[0].name): string =>
  choose(`${kind.name} mode`, name, kind.modes).name;
