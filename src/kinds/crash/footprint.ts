import { type Footprint, type FunctionName, familyByType, WHOLE_PROGRAM } from "../../core/footprint.js";
import type { Target } from "../../core/target.js";
import { syntaxOf } from "../../languages/registry.js";
import { sha256 } from "../../support/hash.js";
import { changedPlaces } from "../../support/patch.js";
import { type Source, sourceOf } from "./source.js";
import { BUG, type Injection, injectionsOf, type LoadedCrashTask, type Versions, versionsOf } from "./task.js";

export function ofInjected(injections: Injection[]): Footprint {
  const placeOf = ({ file, function: name }: Injection): FunctionName => ({ file, name });
  return {
    functions: injections.map(placeOf),
    families: injections.map((injection) => familyByType(injection.type, placeOf(injection))),
  };
}

/** A bug lies where its fix changes the code. One that has no fix, or whose fix is in no function, may lie anywhere. */
export async function ofKnown(target: Target, source: Source, { buggy, fixed }: Versions): Promise<Footprint> {
  if (fixed.length === 0) return WHOLE_PROGRAM;
  const { functionsIn } = await import("../../rewriting/faults/sites.js");
  const syntax = await syntaxOf(target);
  const functions: FunctionName[] = [];
  const families: string[] = [];
  for (const [index, { name, edits }] of fixed.entries()) {
    const before = fixed[index - 1]?.edits ?? buggy;
    const own = [...source.between(before, edits)].flatMap(([file, after]) => {
      const dialect = syntax.dialectOf(file);
      if (!dialect) return [];
      const bytes = source.reader(before)(file);
      const places = changedPlaces(bytes, after);
      return functionsIn(dialect, bytes)
        .filter(({ line, lastLine }) => places.some((place) => line <= place && place <= lastLine))
        .map((found) => ({ file, name: found.name }));
    });
    if (own.length === 0) return WHOLE_PROGRAM;
    functions.push(...own);
    // Two targets may have the same fix under two names.
    families.push(`fix ${name}`, ...own.map((place) => familyByType("known bug", place)));
  }
  return { functions, families };
}

export async function footprint(loaded: LoadedCrashTask): Promise<Footprint> {
  const { context, target, task } = loaded;
  const injections = injectionsOf(task);
  if (injections.length > 0) return ofInjected(injections);
  return ofKnown(target, await sourceOf(context, target), await versionsOf(loaded));
}

export const identity = ({ secrets }: LoadedCrashTask): string => sha256(secrets.get(BUG) ?? "");
