import {
  type Count,
  type FunctionMapping,
  malformed,
  type Region,
  type RegionKind,
  ZERO,
} from "../../../execution/coverage/regions.js";
import { ByteReader } from "./byte-reader.js";

/** This bit of a region's end column marks a gap. */
const GAP_BIT = 2 ** 31;
const TAGGED_KINDS: Record<number, RegionKind> = { 0: "code", 2: "skipped", 4: "branch" };

// A region's head is its count, unless the two bits of the count's tag are zero. The next bit then marks an expansion,
// and the bits above it hold the expanded file or the kind of region.
const COUNT_TAGS = 4;
const EXPANSION_TAG = 4;
const HEAD_TAGS = 8;

/** Decodes one function's record in LLVM's coverage mapping. */
export function decodeFunction(bytes: Buffer, unitFiles: string[]): FunctionMapping {
  const reader = new ByteReader(bytes);
  const files = reader.list(() => unitFiles[reader.uleb()] ?? malformed("a file index"));
  const expressions = reader.list((): [Count, Count] => [reader.uleb(), reader.uleb()]);
  const regions = files.flatMap((_, file) => {
    let line = 0;
    return reader.list((): Region => {
      const { kind, count, falseCount, expands } = decodeHead(reader);
      line += reader.uleb();
      const column = reader.uleb();
      const lines = reader.uleb();
      const end = reader.uleb();
      const wholeLines = column === 0 && end % GAP_BIT === 0;
      return {
        kind: end >= GAP_BIT ? "gap" : kind,
        count,
        falseCount,
        expands,
        file,
        line,
        column: wholeLines ? 1 : column,
        endLine: line + lines,
        endColumn: wholeLines ? GAP_BIT : end % GAP_BIT,
      };
    });
  });

  // An expansion is not stored with a count. It ran as often as the first region of what it expands to.
  const firstOfFile = new Map(regions.toReversed().map((region) => [region.file, region]));
  for (const region of regions) {
    let first: Region | undefined = region;
    for (let depth = 0; first?.kind === "expansion"; depth++) {
      if (depth >= files.length) malformed("a macro that expands to itself");
      first = firstOfFile.get(first.expands);
    }
    region.count = first?.count ?? ZERO;
  }
  return { files, expressions, regions };
}

function decodeHead(reader: ByteReader): Pick<Region, "kind" | "count" | "falseCount" | "expands"> {
  const head = reader.uleb();
  if (head % COUNT_TAGS !== 0) return { kind: "code", count: head, falseCount: ZERO, expands: -1 };
  const payload = Math.floor(head / HEAD_TAGS);
  if (head % HEAD_TAGS === EXPANSION_TAG) return { kind: "expansion", count: ZERO, falseCount: ZERO, expands: payload };
  const kind = TAGGED_KINDS[payload] ?? malformed("a kind of region (MC/DC is not supported)");
  return {
    kind,
    count: kind === "branch" ? reader.uleb() : ZERO,
    falseCount: kind === "branch" ? reader.uleb() : ZERO,
    expands: -1,
  };
}
