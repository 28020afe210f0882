import { KiB } from "../../support/units.js";
import type { Keeper } from "./keeper.js";
import { type Marker, marked, statementsPassed } from "./marker.js";
import { MAX_LIFTED_BYTES, type Piece } from "./pieces.js";
import { Setup } from "./setup.js";
import type { Sorts } from "./sorts.js";
import { onlyReads } from "./statements.js";
import type { Trials } from "./trials.js";

/** Of the new statements in one script. Their setup comes on top. */
const BATCH = { statements: 32, bytes: 2 * KiB };

export interface Composing {
  trials: Trials;
  marker: Marker;
  sorts: Sorts;
  keeper: Keeper;
}

/**
 * Makes scripts of the statements of one file. Each has a batch of them in their order, after the earlier ones that they
 * need. A batch ends at its first failure, and the next starts there.
 */
export async function compose(composing: Composing, statements: Piece[], hasTime: () => boolean): Promise<void> {
  const { sorts } = composing;
  const setup = new Setup();
  const waiting: Piece[] = [];
  let read = 0;
  let size = 1;
  while (hasTime()) {
    for (; waiting.length < size && read < statements.length; read++) {
      const piece = statements[read] as Piece;
      if (sorts.isWorthTrying(piece)) waiting.push(piece);
    }
    const batch = batchOf(waiting.slice(0, size));
    const [first] = batch;
    if (!first) return;
    const texts = batch.map(({ text }) => text);
    const needed = setup.neededBy(texts);
    const passed = await tryScript(composing, first.file, [...needed, ...texts]);

    const broken = needed[passed];
    if (broken !== undefined) setup.remove(broken);
    else if (passed > needed.length) {
      // What failed after these may pass at the head of a batch: a limit on output is not yet used up there.
      for (const piece of waiting.splice(0, passed - needed.length)) {
        setup.add(piece.text);
        sorts.record(piece, true);
      }
      size = Math.min(4 * size, BATCH.statements);
    } else if (passed < 0 && batch.length > 1) size = 1;
    else {
      const mayStartAfresh = passed > 0 && !onlyReads(first.text);
      const passesAlone = mayStartAfresh && (await tryScript(composing, first.file, [first.text])) === 1;
      if (passesAlone) {
        setup.forget(first.text);
        setup.add(first.text);
      }
      sorts.record(first, passesAlone);
      waiting.shift();
    }
  }
}

function batchOf(waiting: Piece[]): Piece[] {
  let bytes = 0;
  return waiting.filter(({ text }, index) => {
    bytes += text.length;
    return index === 0 || bytes <= BATCH.bytes;
  });
}

/** Offers the keeper the script as far as it ran. Returns how many statements passed, or -1 if that is unknown. */
async function tryScript({ trials, marker, keeper }: Composing, file: string, statements: string[]): Promise<number> {
  const script = marked(marker, statements);
  const counts = script.length <= MAX_LIFTED_BYTES ? await trials.run(script) : undefined;
  if (!counts) return -1;
  const passed = Math.min(statementsPassed(marker, counts), statements.length);
  const ran = passed < 0 ? statements : statements.slice(0, passed + 1);
  const text = ran.map((statement) => statement + (statement.endsWith(";") ? "\n" : marker.separator)).join("");
  keeper.offer({ file, text }, counts);
  return passed;
}
