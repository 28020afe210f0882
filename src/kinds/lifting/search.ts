import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { coverageOf } from "../../languages/registry.js";
import { byteView } from "../../support/text.js";
import { countTable, withExecutor } from "../coverage.js";
import { compose } from "./compose.js";
import { type Frames, framed, framesOf, pairs } from "./frames.js";
import { findMarker } from "./marker.js";
import { PieceFilter } from "./piece-filter.js";
import {
  embeddedPieces,
  embeddedStatements,
  MAX_LIFTED_BYTES,
  type Piece,
  scriptBlocks,
  storedValues,
  wholeFile,
} from "./pieces.js";
import { ProbeRunner } from "./probe-runner.js";
import { InputSelector, type Lifted } from "./selector.js";
import type { SourceFile } from "./source-files.js";

/** Each stage stops after this much work, as `ProbeRunner` counts it. */
const WORK_OF_A_STAGE = 25e9;
/** Far more than a run of the most work takes, so that the machine's speed does not decide what is kept. */
const MOST_CPU_SECONDS = 1;

/** Runs what the source holds through the coverage build, and returns the best `count` inputs. */
export async function searchByCoverage(
  context: Context,
  target: Target,
  files: SourceFile[],
  count: number,
): Promise<Lifted[]> {
  const table = await countTable(context, target);
  const { seeds } = await coverageOf(target).startingInputs(context);
  const frames = framesOf(seeds.map(({ bytes }) => byteView(bytes)));
  const entries = new Set([...table.map.functions.values()].flatMap(({ entries }) => entries));
  const usual = coverageOf(target).limits;
  const limits = { ...usual, cpuSeconds: Math.min(usual.cpuSeconds, MOST_CPU_SECONDS) };
  const selector = new InputSelector(table);

  await withExecutor(context, target, { limits }, async (executor) => {
    const runner = new ProbeRunner(executor);
    const startStage = (): (() => boolean) => {
      const end = runner.work + WORK_OF_A_STAGE;
      return () => runner.work < end;
    };
    /** Without `pieceFilter`, every piece is tried. */
    const runEach = async (pieces: Iterable<Piece>, pieceFilter?: PieceFilter): Promise<void> => {
      const hasTime = startStage();
      for (const piece of pieces) {
        if (!hasTime()) return;
        if (piece.text.length > MAX_LIFTED_BYTES || pieceFilter?.isWorthTrying(piece) === false) continue;
        const counts = await runner.run(piece.text);
        const isNew = counts !== undefined && selector.offer(piece, counts);
        pieceFilter?.record(piece, isNew);
      }
    };

    await runner.run("");
    const marker = await findMarker(runner, entries);
    if (marker) {
      const composing = { runner, marker, selector, pieceFilter: new PieceFilter() };
      for (const split of [scriptBlocks, embeddedStatements]) {
        const hasTime = startStage();
        for (const file of files) {
          if (hasTime()) await compose(composing, split(file), hasTime);
        }
      }
    } else {
      await runEach(piecesOf(files, embeddedPieces), new PieceFilter());
    }
    await runEach(piecesOf(files, storedValues));
    await runEach(piecesOf(files, wholeFile));
    if (frames) await runEach(inFrames(frames, files), new PieceFilter());
  });
  return selector.best(count);
}

function* piecesOf(files: SourceFile[], split: (file: SourceFile) => Piece[]): Generator<Piece> {
  for (const file of files) yield* split(file);
}

function* inFrames(frames: Frames, files: SourceFile[]): Generator<Piece> {
  yield* pairs(frames, files.flatMap(wholeFile));
  for (const split of [wholeFile, embeddedPieces])
    for (const piece of piecesOf(files, split)) yield* framed(frames, piece);
}
