import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Context } from "../../../core/context.js";
import { type Branch, branchesOf } from "../../../execution/coverage/branches.js";
import type { ProgramMap, SourceFunction } from "../../../execution/coverage/program-map.js";
import { indexOfCount, isCounter, mainFile } from "../../../execution/coverage/regions.js";
import { functionKey } from "../../../execution/coverage/sites.js";
import { groupBy } from "../../../support/collections.js";
import { BranchmarkError, messageOf } from "../../../support/errors.js";
import { readInside } from "../../../support/files.js";
import { listTree } from "../../../support/tree.js";
import { GiB } from "../../../support/units.js";
import { fromSourceRoot } from "../../../targets/source-view.js";
import { buildTarget } from "../build/build.js";
import { COVERAGE } from "../build/variants.js";
import type { NativeTarget } from "../definition.js";
import { readSections, readSymbols, type Section } from "./elf.js";
import { plainNames } from "./function-names.js";
import { COUNTER_BYTES, readMapping } from "./mapping.js";

/** Builds the target if need be, and reads its mapping once for each context. */
export function programMap(context: Context, target: NativeTarget): Promise<ProgramMap> {
  return context.shared(`map ${target.buildDigest}`, async () => {
    const { program, out } = await buildTarget(context, target, COVERAGE);
    try {
      const sections = readSections(await readFile(program));
      for (const library of await instrumentedLibraries(sections, out)) {
        const text = `${target.name} loads ${library}, whose code is not measured. To measure it, link it statically.`;
        context.progress({ type: "note", text });
      }
      return await readProgram(context, sections, target);
    } catch (error) {
      throw new BranchmarkError(
        `Cannot read the coverage of $OUT/${target.entry.program} in ${target.name}: ${messageOf(error)}.`,
      );
    }
  });
}

async function instrumentedLibraries(sections: Map<string, Section>, out: string): Promise<string[]> {
  const needed = new Set(sections.get(".dynstr")?.bytes.toString().split("\0"));
  const found: string[] = [];
  for (const { path, type } of listTree(out)) {
    const loaded = type !== "dir" && needed.has(basename(path)) && path.includes(".so") && existsSync(join(out, path));
    if (!loaded) continue;
    const bytes = await readInside(out, path, GiB);
    if (bytes?.includes("__llvm_covfun")) found.push(path);
  }
  return found;
}

async function readProgram(
  context: Context,
  sections: Map<string, Section>,
  target: NativeTarget,
): Promise<ProgramMap> {
  const symbols = readSymbols(sections);
  const countersAddress = symbols.addressOf("branchmark_counters_start");
  const instantiations = readMapping(sections, countersAddress);
  const names = await plainNames(
    context,
    target,
    instantiations.map((instantiation) => instantiation.name),
  );

  const paths = new Map<string, string>();
  const relative = (path: string): string => {
    if (!paths.has(path)) paths.set(path, fromSourceRoot(target, path));
    return paths.get(path) ?? path;
  };
  const located = instantiations.map((instantiation, index) => {
    const main = mainFile(instantiation);
    const body = instantiation.regions.find((region) => region.file === main);
    const { line = 1, column = 1 } = body ?? {};
    // The body's counter is the first, except where the body is a try block.
    const entryCounter = body && isCounter(body.count) ? indexOfCount(body.count) : 0;
    const entries = instantiation.bases.map((base) => base + entryCounter);
    return {
      instantiation,
      entries,
      site: { name: names[index] ?? "", file: relative(instantiation.files[main] ?? ""), line, column },
    };
  });

  const functions = new Map<string, SourceFunction>();
  const byProfileName = new Map<string, SourceFunction>();
  for (const [key, group] of groupBy(located, ({ site }) => functionKey(site))) {
    const copies = group.map(({ instantiation }) => instantiation);
    let branches: Branch[] | undefined;
    const source: SourceFunction = {
      site: group[0].site,
      entries: group.flatMap(({ entries }) => entries),
      instantiations: copies,
      branches() {
        branches ??= branchesOf(copies, relative);
        return branches;
      },
    };
    functions.set(key, source);
    for (const { name } of copies) byProfileName.set(name, source);
  }

  const origin = symbols.addressOf("branchmark_probe");
  const code = symbols.functions.flatMap(({ name, unit, address, size }) => {
    const source = byProfileName.get(`${unit}:${name}`) ?? byProfileName.get(name);
    return source ? [{ start: address - origin, end: address - origin + size, source }] : [];
  });
  return {
    counterCount: (symbols.addressOf("branchmark_counters_end") - countersAddress) / COUNTER_BYTES,
    instantiations,
    functions,
    // A frame is a return address, which lies just past a function that ends in a call.
    functionAt: (frame) => code.find(({ start, end }) => start < frame && frame <= end)?.source,
  };
}
