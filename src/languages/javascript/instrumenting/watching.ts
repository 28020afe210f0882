import type { SgNode } from "@ast-grep/napi";
import { fullName } from "./functions.js";
import {
  afterDirectives,
  childrenOf,
  endOf,
  FUNCTIONS,
  fieldOf,
  findKinds,
  insertion,
  kindOf,
  type Splice,
  spliced,
  startOf,
} from "./tree.js";

/** `runtime/javascript/watch.cjs` defines it. */
const WATCHER = "__branchmarkWatcher";
/** A function's text may be run where there is no watcher, as in another context. These then stand in for it. */
const NO_CALL = "{ returns: (v) => v, throws: (e) => e, yields: (v) => [v], ends() {} }";
const HAS_WATCHER = `typeof ${WATCHER} === "object"`;
const CALL = "__branchmarkCall";
const ERROR = "__branchmarkError";
/** Methods whose arguments leave the program. */
const WRITERS = /^(log|info|warn|error|write|writeFile|writeFileSync|end|send|emit|handler|callback)$/;

/** Text to put on both sides of a range. */
interface Wrapping {
  start: number;
  end: number;
  before: string;
  after: string;
}

const around = (node: SgNode, before: string, after: string): Wrapping => ({
  start: startOf(node),
  end: endOf(node),
  before,
  after,
});

const namedChildren = (node: SgNode): SgNode[] => childrenOf(node).filter((child) => child.isNamed());
const functionsAround = (node: SgNode): SgNode[] => node.ancestors().filter((outer) => FUNCTIONS.has(kindOf(outer)));
const hasToken = (node: SgNode, token: string): boolean => childrenOf(node).some((child) => kindOf(child) === token);

/** Those that are plain names, with or without a default. */
function parametersOf(fn: SgNode): string[] {
  const list = fieldOf(fn, "parameters");
  const parameters = list ? namedChildren(list) : [fieldOf(fn, "parameter")];
  return parameters.flatMap((parameter) => {
    const pattern = fieldOf(parameter, "pattern") ?? fieldOf(parameter, "left") ?? parameter;
    const name = pattern?.text().replace(/^\.\.\./, "") ?? "";
    return /^[\w$]+$/.test(name) && name !== "this" ? [name] : [];
  });
}

/** In a block, a function's declaration may not share its name with another or with a `var`, as it may in a body. */
function redeclares(fn: SgNode, body: SgNode): boolean {
  const declarations = namedChildren(body).filter((node) => FUNCTIONS.has(kindOf(node)));
  if (declarations.length === 0) return false;
  const names = declarations.map((node) => fieldOf(node, "name")?.text());
  const variables = findKinds(body, ["variable_declaration"])
    .filter((node) => functionsAround(node)[0]?.id() === fn.id())
    .flatMap((node) => namedChildren(node).map((declarator) => fieldOf(declarator, "name")?.text()));
  const others = new Set([...variables, ...parametersOf(fn)]);
  return new Set(names).size < names.length || names.some((name) => others.has(name));
}

/** Where the watched part of a body starts. In a constructor there is no `this` until `super()` has returned. */
function startOfWatching(fn: SgNode, body: SgNode): number | undefined {
  if (redeclares(fn, body)) return undefined;
  const isConstructor = kindOf(fn) === "method_definition" && fieldOf(fn, "name")?.text() === "constructor";
  const heritage = childrenOf(fn.parent()?.parent() ?? fn).find((node) => kindOf(node) === "class_heritage");
  if (!isConstructor || !heritage?.text().startsWith("extends")) return afterDirectives(body);
  const call = namedChildren(body).find((statement) => /^super\s*\(/.test(statement.text()));
  return call && endOf(call);
}

function bodyWrapping(fn: SgNode): Wrapping | undefined {
  const body = fieldOf(fn, "body");
  if (!body) return undefined;
  const name = JSON.stringify(fullName(fn).replaceAll(" ", "").slice(-100));
  const inputs = [kindOf(fn) === "arrow_function" ? "null" : "this", ...parametersOf(fn)];
  const canPause = hasToken(fn, "async") || hasToken(fn, "*");
  const begins = `${WATCHER}.begins(${name}, [${inputs.join(", ")}], ${canPause})`;
  const before = `;const ${CALL} = ${HAS_WATCHER} ? ${begins} : ${NO_CALL}; try {`;
  const handler = `catch (${ERROR}) { throw ${CALL}.throws(${ERROR}); }`;
  const after = `} ${handler} finally { if (${CALL}.ends()) return ${CALL}.instead(); }`;
  if (kindOf(body) !== "statement_block") return around(body, `{${before} return ${CALL}.returns(`, `); ${after}}`);
  const start = startOfWatching(fn, body);
  return start === undefined ? undefined : { start, end: endOf(body) - 1, before, after };
}

function resultWrapping(node: SgNode): Wrapping | undefined {
  const [value] = namedChildren(node);
  if (!value) return undefined;
  if (kindOf(node) === "return_statement") return around(value, ` ${CALL}.returns((`, "))");
  // Only a `yield` whose own value is unused can be repeated or left out.
  const isStatement = kindOf(node.parent() ?? node) === "expression_statement";
  return isStatement && !hasToken(node, "*") ? around(value, `* ${CALL}.yields((`, "))") : undefined;
}

function outputWrappings(call: SgNode): Wrapping[] {
  const callee = fieldOf(call, "function");
  const list = fieldOf(call, "arguments");
  if (!callee || !list || kindOf(list) !== "arguments") return [];
  const method = fieldOf(callee, "property")?.text();
  const isCallback = (): boolean => functionsAround(call).some((fn) => parametersOf(fn).includes(callee.text()));
  if (!(method ? WRITERS.test(method) : kindOf(callee) === "identifier" && isCallback())) return [];
  return namedChildren(list).flatMap((argument, index) => {
    const name = JSON.stringify(`${method ?? callee.text()}.${index}`);
    const passes = `(${HAS_WATCHER} ? ${WATCHER}.passes : (_, v) => v)(${name}, `;
    return kindOf(argument) === "spread_element" ? [] : [around(argument, passes, ")")];
  });
}

/** Of two wrappings around the same range, the earlier goes outside. */
function splicesOf(wrappings: Wrapping[]): Splice[] {
  const outerFirst = wrappings.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const filled = outerFirst.filter(({ start, end }) => start < end);
  const hollow = outerFirst.filter(({ start, end }) => start === end);
  return [
    ...filled.toReversed().map(({ end, after }) => insertion(end, after)),
    ...filled.map(({ start, before }) => insertion(start, before)),
    ...hollow.map(({ start, before, after }) => insertion(start, before + after)),
  ];
}

/** Has each function hand its results to the watcher. Each line keeps its number. */
export function withWatcher(root: SgNode, text: string): string {
  const bodies = new Map(findKinds(root, FUNCTIONS).map((fn) => [fn.id(), bodyWrapping(fn)]));
  const isWatched = (node: SgNode): boolean => {
    const body = bodies.get(functionsAround(node)[0]?.id() ?? -1);
    return body !== undefined && body.start <= startOf(node);
  };
  const results = findKinds(root, ["return_statement", "yield_expression"]).filter(isWatched).map(resultWrapping);
  const outputs = findKinds(root, ["call_expression"]).flatMap(outputWrappings);
  const wrappings = [...bodies.values(), ...results, ...outputs].filter((wrapping) => wrapping !== undefined);
  return spliced(text, splicesOf(wrappings));
}
