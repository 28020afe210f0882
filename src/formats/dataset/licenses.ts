import { join } from "node:path";
import type { Source } from "../../core/target.js";
import type { Files } from "../../core/task.js";
import { listIfPresent, readInside, UnusableFile } from "../../support/files.js";
import { decodeText } from "../../support/text.js";
import { MiB } from "../../support/units.js";
import { CATALOG_LICENSES } from "./catalog-licenses.js";

const MAX_FILE_BYTES = MiB;
/** Such as `LICENSE-MIT` or `COPYING3.LIB`. */
const LICENSE_FILE = /^((un)?licen[cs]e|copying|copyright|notice)\d*([-_.][\w.-]+)?$/i;
/** A file such as `license.py` is code, and the clean code can be a task's answer. */
const TEXT_FILE = /^[^.]+(\.\d+)*(\.(txt|md|markdown|rst|lib|lesser|l?gpl\w*|mit|bsd|apache\w*))?$/i;
/** These go with a licence, and state none. */
const NOTICE = /^notice|header/i;
/** A project that follows REUSE keeps one text for each licence here. */
const FOLDER = "LICENSES";

/** Matches the words of a text, in lower case and without punctuation, from `start` to the `end` of the file. */
const spanning = (start: string, end: string): RegExp => new RegExp(`${start} .*${end}$`);

const BSD = "redistribution and use in source and binary forms .* provided with the distribution";
const BSD_END = "possibility of such damages?";
const GNU_END = "(why not lgpl html|instead of this license|gnu org licenses|all there is to it|for the library)";

/** A text with `most` characters or more has further terms. */
const TEXTS = [
  {
    name: "MIT",
    pattern: spanning(
      "free of charge .* portions of the software the software is provided",
      "dealings in the software",
    ),
    most: 1300,
  },
  {
    name: "ISC",
    pattern: spanning("for any purpose with or without fee .* all copies the", "performance of this software"),
    most: 900,
  },
  { name: "BSD-2-Clause", pattern: spanning(`${BSD} this software is provided`, BSD_END), most: 1500 },
  {
    name: "BSD-3-Clause",
    pattern: spanning(`${BSD} .{0,150} endorse or promote .{0,100} this software is provided`, `(${BSD_END}|purpose)`),
    most: 1700,
  },
  { name: "Zlib", pattern: /including commercial applications and to alter it and redistribute it freely/, most: 1100 },
  { name: "Unlicense", pattern: spanning("^this is free and unencumbered software", "unlicense org"), most: 1300 },
  {
    name: "Apache-2.0",
    pattern: spanning("^apache license version 2 0", "(limitations under the license|end of terms and conditions)"),
    most: 10_300,
  },
  { name: "MPL-2.0", pattern: spanning("^mozilla public license version 2 0", "license v 2 0"), most: 15_200 },
  { name: "GPL-2.0", pattern: spanning("^gnu general public license version 2", GNU_END), most: 18_000 },
  { name: "GPL-3.0", pattern: spanning("^gnu general public license version 3", GNU_END), most: 34_500 },
  { name: "LGPL-2.1", pattern: spanning("^gnu lesser general public license version 2 1", GNU_END), most: 26_200 },
  { name: "LGPL-3.0", pattern: spanning("^gnu lesser general public license version 3", GNU_END), most: 7500 },
  { name: "AGPL-3.0", pattern: spanning("^gnu affero general public license version 3", GNU_END), most: 34_000 },
];

/** A project can put a condition of its own before a common text. No text above has these words. */
const RESTRICTION = /non ?commercial use|commons clause|use only/;

function recognise(bytes: Uint8Array): string | undefined {
  const words =
    decodeText(bytes)
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const text = words.join(" ");
  if (RESTRICTION.test(text)) return undefined;
  return TEXTS.find(({ pattern, most }) => text.length < most && pattern.test(text))?.name;
}

/** Several texts may be a choice, or be for different parts. Only the files say which, so they get no name. */
function nameOf(files: Files): string | undefined {
  const texts = [...files].filter(([path]) => !NOTICE.test(path));
  const names = new Set(texts.map(([, bytes]) => recognise(bytes)));
  return names.size === 1 ? [...names][0] : undefined;
}

async function readFiles(root: string, paths: string[]): Promise<Files> {
  const files = new Map<string, Uint8Array>();
  for (const path of paths) {
    // A folder, a huge file or a link that leads out of the source is no licence.
    const bytes = await readInside(root, path, MAX_FILE_BYTES).catch((error: unknown) => {
      if (!(error instanceof UnusableFile)) throw error;
    });
    if (bytes) files.set(path, bytes);
  }
  return files;
}

/** The licence files at the top of a source, and the licence's name where they leave no doubt. */
export async function licenseOf(source: Source, root: string): Promise<{ name: string | undefined; files: Files }> {
  const known =
    source.type === "archive" ? CATALOG_LICENSES.find(({ sha256 }) => source.sha256.startsWith(sha256)) : undefined;
  const atTop = (await listIfPresent(root)).filter((name) => LICENSE_FILE.test(name));
  const inFolder = (await listIfPresent(join(root, FOLDER))).map((name) => `${FOLDER}/${name}`);
  const texts = [...atTop.filter((name) => TEXT_FILE.test(name)), ...inFolder.filter((name) => name.endsWith(".txt"))];
  const files = await readFiles(root, [...texts.sort(), ...(known?.files ?? [])]);
  return { name: known?.name ?? nameOf(files), files };
}
