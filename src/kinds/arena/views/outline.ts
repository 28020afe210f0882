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
  /** Lines that hold code. */
  lines: number;
  /** Read from the text, so calls through pointers are missed. One in a macro is placed where the macro is used. */
  calls: { line: number; callee: SourceFunction }[];
}

/** What the source says of a program, whatever has run. */
export interface Outline {
  /** By their path from the source's root, one character a byte. */
  texts: Map<string, string[]>;
  /** In the order of the source. */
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
  const callsIn = (file: number, { line, endLine }: Pick<Span, "line" | "endLine">): Body["calls"] =>
    (texts.get(instantiation.files[file] ?? "") ?? [])
      .slice(line - 1, endLine)
      .flatMap((text, index) =>
        (text.match(CALL) ?? []).flatMap(named).map((callee) => ({ line: line + index, callee })),
      );
  const wholeOf = (file: number): Body["calls"] => callsIn(file, byFile.get(file)?.[0] ?? { line: 1, endLine: 0 });

  const inMacros = uses(main).flatMap(({ line, expands }) =>
    [...closure([expands], (file) => uses(file).map((use) => use.expands))]
      .flatMap(wholeOf)
      .map(({ callee }) => ({ line, callee })),
  );
  return { lines: lineCounts(instantiation, () => 0).size, calls: [...wholeOf(main), ...inMacros] };
}
