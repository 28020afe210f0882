import { readdirSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Files } from "../../../core/task.js";
import type { Project } from "../../../execution/project.js";
import { bytesOf, byteView, decodeText } from "../../../support/text.js";
import { readClean } from "../materials.js";

/**
 * A file of the clean project. Making works on byte views throughout, so a file keeps its encoding, and every byte
 * outside an edit stays as it was. Duals and twins are byte views too.
 */
export interface SourceFile {
  path: string;
  view: string;
}

export function readSource(project: Project, path: string): SourceFile {
  return { path, view: byteView(readClean(project, path)) };
}

/** The views of the other files in a file's folder that are in its language. */
export function neighboursOf(project: Project, path: string): string[] {
  const entries = readdirSync(join(project.root, dirname(path)), { withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ name }) => join(dirname(path), name));
  const others = paths.filter((other) => other !== path && extname(other) === extname(path));
  return others.sort().map((other) => readSource(project, other).view);
}

/** The edits to a project that give the file these contents. */
export const replacing = ({ path }: SourceFile, view: string): Files => new Map([[path, bytesOf(view)]]);

/**
 * A part of a byte view as real text. Use it for all that is shown or stored, and before `trim()` or `\s`, which take
 * the byte 0xA0 for white space.
 */
export const textOf = (view: string): string => decodeText(bytesOf(view));

export const isBlank = (view: string): boolean => textOf(view).trim() === "";
