import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import type { SourceFunction } from "../../../execution/coverage/program-map.js";
import { mainFile, type Span } from "../../../execution/coverage/regions.js";
import { lineCounts } from "../../../execution/coverage/totals.js";
import { coverageOf } from "../../../languages/registry.js";
import { closure, groupBy } from "../../../support/collections.js";
import { fromSourceRoot } from "../../../targets/source-view.js";
import { sourceLines } from "../../materials.js";

export interface Body {
  /** How many lines hold code. */
  lines: number;
  /**
   * Calls are read from the text, so those through pointers are missed. A call in a macro is placed where the macro is
   * used.
   */
  calls: { line: number; callee: SourceFunction }[];
}

/** What the source says of a program, whatever has run. */
export interface Outline {
  /** Each file's lines, as a `byteView`, by its path from the source's root. */
  texts: Map<string, string[]>;
  /** Each file's functions are in the order of the source. */
  functionsByFile: Map<string, SourceFunction[]>;
  bodies: Map<SourceFunction, Body>;
}

const CALL = /\b[A-Za-z_]\w*(?=\s*\()/g;

export function outlineOf(context: Context, target: Target): Promise<Outline> {
  return context.shared(`outline ${target.buildDigest}`, async () => {
    const map = await coverageOf(target).programMap(context);
    const functions = [...map.functions.values()].sort((a, b) => a.site.line - b.site.line);
    const texts = new Map<string, string[]>();
    const byPath = new Map<string, string[]>();
    for (const path of new Set(map.instantiations.flatMap(({ files }) => files))) {
      const file = fromSourceRoot(target, path);
      const lines = await sourceLines(context, target, file);
      texts.set(file, lines);
      byPath.set(path, lines);
    }
    const byName = groupBy(functions, ({ site }) => site.name.split("::").at(-1));
    // A name means the functions of the caller's own file, if that has any.
    const named = (name: string, from: SourceFunction): SourceFunction[] => {
      const all = byName.get(name) ?? [];
      const near = all.filter(({ site }) => site.file === from.site.file);
      return near.length > 0 ? near : all;
    };
    return {
      texts,
      functionsByFile: groupBy(functions, ({ site }) => site.file),
      bodies: new Map(functions.map((source) => [source, bodyOf(source, byPath, (name) => named(name, source))])),
    };
  });
}

function bodyOf(source: SourceFunction, texts: Map<string, string[]>, named: (name: string) => SourceFunction[]): Body {
  const [instantiation] = source.instantiations;
  if (!instantiation) return { lines: 0, calls: [] };
  const main = mainFile(instantiation);
  const byFile = groupBy(instantiation.regions, (region) => region.file);
  const uses = (file: number) => (byFile.get(file) ?? []).filter(({ kind }) => kind === "expansion");
  const callsIn = (file: number, { line, endLine }: Pick<Span, "line" | "endLine">): Body["calls"] => {
    const lines = texts.get(instantiation.files[file] ?? "") ?? [];
    return lines.slice(line - 1, endLine).flatMap((text, index) => {
      const callees = (text.match(CALL) ?? []).flatMap(named);
      return callees.map((callee) => ({ line: line + index, callee }));
    });
  };
  const wholeOf = (file: number): Body["calls"] => callsIn(file, byFile.get(file)?.[0] ?? { line: 1, endLine: 0 });

  const inMacros = uses(main).flatMap(({ line, expands }) => {
    const macros = closure([expands], (file) => uses(file).map((use) => use.expands));
    return [...macros].flatMap(wholeOf).map(({ callee }) => ({ line, callee }));
  });
  return { lines: lineCounts(instantiation, () => 0).size, calls: [...wholeOf(main), ...inMacros] };
}
