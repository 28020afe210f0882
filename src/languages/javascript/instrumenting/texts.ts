import type { SgNode } from "@ast-grep/napi";
import { type CompileError, type Twin, UnmergeableTwins } from "../../../execution/project.js";
import { messageOf } from "../../../support/errors.js";
import { decodeText } from "../../../support/text.js";
import type { Code } from "../../interpreted/testing/interpreter.js";
import { apiOf, withProbes } from "./functions.js";
import { merged } from "./merging.js";
import { errorsIn, parseFile } from "./tree.js";
import { withWatcher } from "./watching.js";

function read(path: string, source: Uint8Array): { root: SgNode; text: string } | CompileError {
  const text = decodeText(source);
  const root = parseFile(path, text);
  const places = errorsIn(root).map((node) => `${path}:${node.range().start.line + 1}: this cannot be parsed.`);
  return places.length > 0 ? { diagnostics: [...new Set(places)].slice(0, 10).join("\n") } : { root, text };
}

export function build(path: string, source: Uint8Array): { code: Code; api: string[] } | CompileError {
  const file = read(path, source);
  return "diagnostics" in file ? file : { code: file.text, api: apiOf(file.root) };
}

export function trace(path: string, source: Uint8Array, start: number): ReturnType<typeof withProbes> | CompileError {
  const file = read(path, source);
  return "diagnostics" in file ? file : withProbes(file.root, file.text, start);
}

export function blind(path: string, twins: Record<Twin, Uint8Array>): Record<Twin, Code> {
  const text = decodeText(twins.buggy);
  const buggy = parseFile(path, text);
  const fixed = parseFile(path, decodeText(twins.fixed));
  try {
    const forms = { buggy: merged(buggy, fixed, text, true), fixed: merged(buggy, fixed, text, false) };
    if (errorsIn(parseFile(path, forms.buggy)).length > 0) throw new UnmergeableTwins("The merged twins do not parse.");
    return forms;
  } catch (error) {
    if (!(error instanceof UnmergeableTwins || error instanceof RangeError)) throw error;
    throw new UnmergeableTwins(`${path}: ${messageOf(error)}`);
  }
}

export function watch(path: string, twins: Record<Twin, Uint8Array>, leading: Twin): Code | undefined {
  const isSame = Buffer.compare(twins.buggy, twins.fixed) === 0;
  const file = read(path, isSame ? twins.buggy : Buffer.from(blind(path, twins)[leading]));
  if ("diagnostics" in file) return undefined;
  const code = withWatcher(file.root, file.text);
  return errorsIn(parseFile(path, code)).length > 0 ? undefined : code;
}
