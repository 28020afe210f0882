import { KiB } from "../../support/units.js";
import { type Marker, marked, statementsPassed } from "./marker.js";
import type { PieceFilter } from "./piece-filter.js";
import { MAX_LIFTED_BYTES, type Piece } from "./pieces.js";
import type { ProbeRunner } from "./probe-runner.js";
import type { InputSelector } from "./selector.js";
import { Setup } from "./setup.js";
import { onlyReads } from "./statements.js";

/**
 * The limits on the new statements in one script. Their setup comes on top. A batch grows by `growth` after a success.
 */
const BATCH = { statements: 32, bytes: 2 * KiB, growth: 4 };

export interface Composing {
  runner: ProbeRunner;
  marker: Marker;
  pieceFilter: PieceFilter;
  selector: InputSelector;
}

/**
 * Makes scripts of the statements of one file. Each has a batch of them in their order, after the earlier ones that
 * they need. A batch ends at its first failure, and the next starts there.
 */
export async function compose(composing: Composing, statements: Piece[], hasTime: () => boolean): Promise<void> {
  const { pieceFilter } = composing;
  const setup = new Setup();
  const waiting: Piece[] = [];
  let read = 0;
  let size = 1;
  while (hasTime()) {
    while (waiting.length < size && read < statements.length) {
      const piece = statements[read] as Piece;
      read++;
      if (pieceFilter.isWorthTrying(piece)) waiting.push(piece);
    }
    const batch = batchOf(waiting.slice(0, size));
    const [first] = batch;
    if (!first) return;
    const texts = batch.map(({ text }) => text);
    const needed = setup.neededBy(texts);
    const passed = await tryScript(composing, first.file, [...needed, ...texts]);

    const brokenSetup = needed[passed];
    if (brokenSetup !== undefined) {
      setup.remove(brokenSetup);
    } else if (passed > needed.length) {
      // The statement that failed stays waiting. It may pass at the head of a batch, where no limit on output is
      // used up.
      for (const piece of waiting.splice(0, passed - needed.length)) {
        setup.add(piece.text);
        pieceFilter.record(piece, true);
      }
      size = Math.min(BATCH.growth * size, BATCH.statements);
    } else if (passed < 0 && batch.length > 1) {
      // It is not known which statement is to blame, so the first is tried by itself.
      size = 1;
    } else {
      // The first statement failed. If it passes without its setup, the file has begun afresh with it.
      const mayStartAfresh = passed > 0 && !onlyReads(first.text);
      const passesAlone = mayStartAfresh && (await tryScript(composing, first.file, [first.text])) === 1;
      if (passesAlone) {
        setup.forget(first.text);
        setup.add(first.text);
      }
      pieceFilter.record(first, passesAlone);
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

/** Offers the selector the script as far as it ran. Returns how many statements passed, or -1 if that is unknown. */
async function tryScript({ runner, marker, selector }: Composing, file: string, statements: string[]): Promise<number> {
  const script = marked(marker, statements);
  const counts = script.length <= MAX_LIFTED_BYTES ? await runner.run(script) : undefined;
  if (!counts) return -1;
  const passed = Math.min(statementsPassed(marker, counts), statements.length);
  const ran = passed < 0 ? statements : statements.slice(0, passed + 1);
  const text = ran.map((statement) => statement + (statement.endsWith(";") ? "\n" : marker.separator)).join("");
  selector.offer({ file, text }, counts);
  return passed;
}
