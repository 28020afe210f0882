import { posix } from "node:path";
import { z } from "zod";
import { BranchmarkError } from "../../support/errors.js";
import { firstLineThatIsNotText } from "../../support/not-text.js";
import { decodeText } from "../../support/text.js";
import { formatSize, KiB, MiB } from "../../support/units.js";
import { validate } from "../../support/validation.js";
import type { Skipped } from "../contract.js";
import { linesOf, parseLine } from "../json-lines.js";
import { nothing } from "../output.js";

export const ROW_LIMITS = { fileBytes: 64 * MiB, lineBytes: 64 * KiB, malformed: 100 };

const LOCATION = /^(.+):([1-9]\d{0,8}):(\d{1,9})$/s;
const Text = z.string("expected text");

const Fields = z
  .object(
    {
      prog: Text.min(1, "must not be empty"),
      src_site_id: z.int("expected a whole number").nullish(),
      to_take: z.literal([0, 1, false, true], "expected 0 or 1").nullish(),
      branch: z.literal([0, 1, false, true], "expected true or false").nullish(),
      source_location: Text.regex(LOCATION, "expected FILE:LINE:COLUMN"),
      format: Text.nullish(),
      src_dir: Text.min(1, "must not be empty"),
      branchmark: z.object({ version: z.literal(1, "expected 1. Upgrade Branchmark"), site: Text }).nullish(),
    },
    "expected a JSON object, one a line",
  )
  .refine((row) => (row.to_take ?? row.branch ?? null) !== null, { path: ["to_take"], error: "is required" })
  .refine(({ to_take, branch }) => Boolean(to_take ?? branch) === Boolean(branch ?? to_take), {
    path: ["branch"],
    error: "disagrees with to_take",
  });

export interface Row {
  /** The file and line of the row itself. */
  place: string;
  prog: string;
  /** What DIS-Bench knows the task by. */
  name: string;
  /** The path from `src_dir`. It is only ever compared with the names of compiled files, and never opened. */
  file: string;
  line: number;
  column: number;
  direction: boolean;
  format?: string;
  /** A row that Branchmark wrote has the branch's whole key, with its end and its macro uses. */
  site?: string;
}

export function readRows(bytes: Uint8Array, path: string): Row[] {
  const line = firstLineThatIsNotText(bytes);
  if (line !== undefined) throw new BranchmarkError(`${path}:${line}: this is not UTF-8 text. Save the file as UTF-8.`);
  return parseRows(decodeText(bytes), path);
}

/** `whole` has come through `decodeText`. Any malformed row refuses the file, and the error gives the line of each. */
export function parseRows(whole: string, path: string): Row[] {
  if (whole.trimStart().startsWith("["))
    throw new BranchmarkError(
      `${path} starts as a JSON array. DIS-Bench has one object a line, as \`jq -c '.[]'\` writes.`,
    );
  const rows: Row[] = [];
  const malformed: Skipped[] = [];
  for (const { place, text } of linesOf(whole, path)) {
    try {
      rows.push(parseRow(text, place));
    } catch (error) {
      if (!(error instanceof BranchmarkError)) throw error;
      malformed.push({ what: place, reason: error.message });
      if (malformed.length === ROW_LIMITS.malformed) break;
    }
  }
  if (malformed.length > 0) throw nothing(`${path} has malformed rows, so nothing was imported.`, malformed);
  if (rows.length === 0) throw new BranchmarkError(`${path} has no rows.`);
  return rows;
}

function parseRow(text: string, place: string): Row {
  const fail = (problem: string): Error => new BranchmarkError(problem);
  if (Buffer.byteLength(text) > ROW_LIMITS.lineBytes)
    throw fail(`this line has more than ${formatSize(ROW_LIMITS.lineBytes)}`);
  const row = validate(Fields, parseLine(text, fail), fail);
  const [, file = "", line, column] = LOCATION.exec(row.source_location) ?? [];
  const root = posix.resolve("/", row.src_dir);
  const direction = Boolean(row.to_take ?? row.branch);
  return {
    place,
    prog: row.prog,
    name: [row.prog, row.src_site_id ?? row.source_location, Number(direction)].join(":"),
    file: posix.relative(root, posix.resolve(root, file)),
    line: Number(line),
    column: Number(column),
    direction,
    format: row.format || undefined,
    site: row.branchmark?.site,
  };
}
