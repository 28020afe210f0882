import type { Dual, Twins } from "../contract.js";
import type { Dialect, ReadFile } from "../dialect.js";
import { lineNumber, wordsIn } from "../text/lines.js";
import { removing } from "../text/moving.js";
import { indexAfter, inserting, type Splice, spliced, textOf } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { functionOf, isFunction, nameOf, siblingMethods } from "../tree/functions.js";
import { BUG } from "./marker-name.js";
import { type Marker, markersIn, openDual } from "./markers.js";
import { sidesOf } from "./sides.js";

/** The function in which a marker's bug shows. A missing hash method shows in the equality method that needs it. */
export function focusOf({ valueClasses }: Dialect, marker: Marker): Code | undefined {
  if (marker.kind !== "method") return functionOf(marker.code);
  if (marker.wrong) return marker.method;
  return siblingMethods(marker.method).find((method) => valueClasses?.isEquals(method));
}

/** The name of the function with the bug, after those of the classes and functions around it. */
function qualifiedName(dialect: Dialect, focus: Code | undefined, marker: Marker): string {
  const scopes = focus ? [focus, ...focus.ancestors] : [];
  const names = scopes.filter((scope) => isFunction(scope) || scope.is("Class")).map(nameOf);
  if (marker.kind === "method" && marker.wrong) names[0] = marker.wrong.name;
  const owner = focus && dialect.ownerName?.(focus);
  return [...names, owner].filter(Boolean).reverse().join(".") || "<anonymous>";
}

/** Where the bug is in the buggy twin, which `edits` make. That is the first character in which the twins differ. */
function bugIndex(focus: Code | undefined, marker: Marker, edits: Splice[]): number {
  const { buggy, fixed } = sidesOf(marker);
  const wrong = buggy[0] ?? inserting(marker.code.start, "");
  const start = indexAfter(edits, wrong.start);
  if (marker.kind === "method") {
    if (marker.wrong) return start + wrong.text.lastIndexOf(`${marker.wrong.name}(`);
    return indexAfter(edits, (focus?.field("name") ?? marker.code).start);
  }
  let shared = 0;
  while (shared < wrong.text.length - 1 && wrong.text[shared] === fixed[0]?.text[shared]) shared++;
  return start + shared;
}

function wordsLostBy(text: string, edit: Splice): string[] {
  const kept = wordsIn(edit.text);
  return [...wordsIn(textOf(text, edit))].filter((word) => word !== BUG && !kept.has(word));
}

/** Removes one import or private function that only the fixed twin uses, since it would point at the bug. */
function leftover(read: ReadFile, buggy: string, fixed: string, suspects: Set<string>): Splice | undefined {
  const unused = read(buggy).unusedDeclarations?.(suspects) ?? [];
  if (unused.length === 0) return undefined;
  const unusedAnyway = read(fixed).unusedDeclarations?.(suspects) ?? [];
  const found = unused.find(({ name }) => !unusedAnyway.some((other) => other.name === name));
  return found && removing(found.code);
}

type Texts = Pick<Twins, "buggy" | "fixed">;

/** Spacing can depend on the code around it, so the declarations that have the bug or a made name are laid out last. */
function laidOut(read: ReadFile, twins: Texts, marker: Marker, made: string[]): Texts {
  const bugStart = marker.code.ancestors.at(-2)?.start;
  const isTouched = (declaration: Code): boolean => {
    const words = wordsIn(declaration.text);
    return declaration.start === bugStart || made.some((name) => words.has(name));
  };
  const tidied = (text: string): string => {
    const { root, layout } = read(text);
    const edits = root.parts.filter(isTouched).flatMap((declaration) => layout?.(declaration) ?? []);
    return spliced(text, edits);
  };
  const fixed = tidied(twins.fixed);
  // Without operators the fixed twin is the clean file, so a declaration with a layout of its own keeps it.
  if (made.length === 0 && fixed !== twins.fixed) return twins;
  return { buggy: tidied(twins.buggy), fixed };
}

/** Makes the buggy and the fixed file from a dual. */
export function twinsOf(read: ReadFile, dual: Dual): Twins {
  const { text, made } = openDual(dual);
  const dialect = read(text);
  const markers = markersIn(dialect.root);
  const [first] = markers;
  if (!first) throw new Error("A dual must mark a bug, and this marks none.");

  const sides = markers.map(sidesOf);
  const buggyEdits = sides.flatMap((side) => side.buggy);
  const fixedEdits = sides.flatMap((side) => side.fixed);
  const fixed = spliced(text, fixedEdits);
  const focus = focusOf(dialect, first);
  let buggy = spliced(text, buggyEdits);
  let index = bugIndex(focus, first, buggyEdits);

  const suspects = new Set(buggyEdits.flatMap((edit) => wordsLostBy(text, edit)));
  while (dialect.unusedDeclarations && suspects.size > 0) {
    const removal = leftover(read, buggy, fixed, suspects);
    if (!removal) break;
    // What a leftover uses may be left over in turn.
    for (const word of wordsLostBy(buggy, removal)) suspects.add(word);
    buggy = spliced(buggy, [removal]);
    index = indexAfter([removal], index);
  }
  const location = { function: qualifiedName(dialect, focus, first), line: lineNumber(buggy, index) };
  if (!dialect.layout) return { buggy, fixed, location };
  return { ...laidOut(read, { buggy, fixed }, first, made), location };
}
