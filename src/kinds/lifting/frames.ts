import { basename, dirname, extname } from "node:path";
import { countBy, groupBy } from "../../support/collections.js";
import type { Piece } from "./pieces.js";

/** Seeds whose parts lie on either side of one line, such as a schema and a document. */
export interface Frames {
  divider: string;
  seeds: { before: string; after: string }[];
}

const MOST_FRAMES = 4;
const MOST_RELATIVES = 8;

/** The divider is a line of punctuation alone, which most seeds have exactly once, between other lines. */
export function framesOf(seeds: string[]): Frames | undefined {
  const once = seeds.flatMap((seed) => {
    const lines = Array.from(seed.matchAll(/(?<=.)\n([%=#~*@+|-])\1+\n(?=.)/g), ([line]) => line);
    return lines.length === 1 ? lines : [];
  });
  const [divider] = Object.entries(countBy(once, String)).find(([, count]) => 2 * count > seeds.length) ?? [];
  if (divider === undefined) return undefined;
  const parts = seeds.map((seed) => seed.split(divider)).filter(({ length }) => length === 2);
  return { divider, seeds: parts.slice(0, MOST_FRAMES).map(([before = "", after = ""]) => ({ before, after })) };
}

/** Puts a piece in place of either part of each seed. */
export function framed({ divider, seeds }: Frames, { file, text, category }: Piece): Piece[] {
  return seeds.flatMap(({ before, after }, index) => [
    { file, text: text + divider + after, category: `${category} before ${index}` },
    { file, text: before + divider + text, category: `${category} after ${index}` },
  ]);
}

/**
 * Joins files of one folder whose names start alike and whose types differ, as `list.xsd` and `list_1.xml`, in both
 * orders.
 */
export function* pairs({ divider }: Frames, files: Piece[]): Generator<Piece> {
  const stemOf = ({ file }: Piece): string => `${dirname(file)}/${basename(file).split(/[._]/)[0]}`;
  for (const relatives of groupBy(files, stemOf).values()) {
    for (const first of relatives) {
      const others = relatives.filter(({ file }) => extname(file) !== extname(first.file));
      for (const second of others.slice(0, MOST_RELATIVES)) {
        const category = `pair ${extname(first.file)} ${extname(second.file)}`;
        yield { file: first.file, text: first.text + divider + second.text, category };
      }
    }
  }
}
