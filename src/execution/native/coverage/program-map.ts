import { readFile } from "node:fs/promises";
import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import { groupBy } from "../../../support/collections.js";
import { BranchmarkError, messageOf } from "../../../support/errors.js";
import { buildTarget } from "../../../targets/build.js";
import { fromSourceRoot } from "../../../targets/source-view.js";
import { COVERAGE } from "../../../targets/variants.js";
import { type Branch, branchesOf } from "./branches.js";
import { readSections, readSymbols } from "./elf.js";
import { plainNames } from "./function-names.js";
import { type Instantiation, readMapping } from "./mapping.js";
import { mainFile } from "./regions.js";
import { type FunctionSite, functionKey } from "./sites.js";

export interface SourceFunction {
  site: FunctionSite;
  /** The function was entered exactly when one of these counters is above zero. */
  entries: number[];
  branches(): Branch[];
}

/** What the counters of a coverage build mean in its source. */
export interface ProgramMap {
  counterCount: number;
  instantiations: Instantiation[];
  /** By `functionKey`. */
  functions: Map<string, SourceFunction>;
  /** Takes a frame as the executor reports it. */
  functionAt(frame: number): SourceFunction | undefined;
}

/** Builds the target if need be, and reads its mapping once for each context. */
export function programMap(context: Context, target: Target): Promise<ProgramMap> {
  return context.shared(`map ${target.buildDigest}`, async () => {
    const { program } = await buildTarget(context, target, COVERAGE);
    try {
      return await readProgram(await readFile(program), target);
    } catch (error) {
      throw new BranchmarkError(
        `Cannot read the coverage of $OUT/${target.entry.program} in ${target.name}: ${messageOf(error)}.`,
      );
    }
  });
}

async function readProgram(binary: Buffer, target: Target): Promise<ProgramMap> {
  const sections = readSections(binary);
  const symbols = readSymbols(sections);
  const countersAddress = symbols.addressOf("branchmark_counters_start");
  const instantiations = readMapping(sections, countersAddress);
  const names = await plainNames(instantiations.map((instantiation) => instantiation.name));

  const paths = new Map<string, string>();
  const relative = (path: string): string => {
    if (!paths.has(path)) paths.set(path, fromSourceRoot(target, path));
    return paths.get(path) ?? path;
  };
  const located = instantiations.map((instantiation, index) => {
    const main = mainFile(instantiation);
    const { line = 1, column = 1 } = instantiation.regions.find((region) => region.file === main) ?? {};
    return {
      instantiation,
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
      entries: copies.flatMap((copy) => copy.bases),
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
    counterCount: (symbols.addressOf("branchmark_counters_end") - countersAddress) / 8,
    instantiations,
    functions,
    // A frame is a return address, which lies just past a function that ends in a call.
    functionAt: (frame) => code.find(({ start, end }) => start < frame && frame <= end)?.source,
  };
}
