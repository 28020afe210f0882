// Makes each function hand its results to the watcher, which can record them or put others in their place.
// `execution/watching.ts` says what that is for.
import { type Wrapping, wrapped } from "../../../rewriting/text/wrappings.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { afterDirectives, fullName } from "./syntax.js";

/** `runtime/javascript/watch.cjs` defines it. */
const WATCHER = "__branchmarkWatcher";
const HAS_WATCHER = `typeof ${WATCHER} === "object"`;
/** The variable for the watcher's record of the current call. */
const CALL = "__branchmarkCall";
/** Stands in for that record where a function's text is run with no watcher, as in another context. */
const NO_CALL = "{ returns: (v) => v, throws: (e) => e, yields: (v) => [v], ends() {} }";
const ERROR = "__branchmarkError";
/** Methods whose arguments leave the program. */
const WRITERS = /^(log|info|warn|error|write|writeFile|writeFileSync|end|send|emit|handler|callback)$/;
const MAX_NAME_LENGTH = 100;

const around = ({ start, end }: Code, before: string, after: string): Wrapping => ({ start, end, before, after });

/** The parameters that are plain names, with or without a default. */
function parameterNames(fn: Code): string[] {
  const parameters = fn.field("parameters")?.parts ?? [fn.field("parameter")];
  return parameters.flatMap((parameter) => {
    const pattern = parameter?.field("pattern") ?? parameter?.field("left") ?? parameter;
    const name = pattern?.text.replace(/^\.\.\./, "") ?? "";
    return /^[\w$]+$/.test(name) && name !== "this" ? [name] : [];
  });
}

/** In a function's body, an inner function may share its name with another or with a `var`. In a `try` it may not. */
function declaresNameTwice(fn: Code, body: Code): boolean {
  const functionNames = body.parts.filter((part) => part.is("Function")).map(({ name }) => name);
  if (functionNames.length === 0) return false;
  if (new Set(functionNames).size < functionNames.length) return true;
  const declarations = body.search("variable_declaration").filter((code) => code.enclosing("Function") === fn);
  const variableNames = declarations.flatMap(({ parts }) => parts.map(({ name }) => name));
  const otherNames = new Set([...variableNames, ...parameterNames(fn)]);
  return functionNames.some((name) => otherNames.has(name));
}

/** Where the watched part of a body starts. In a constructor there is no `this` until `super()` has returned. */
function startOfWatching(fn: Code, body: Code): number | undefined {
  if (declaresNameTwice(fn, body)) return undefined;
  const isConstructor = fn.is("method_definition") && fn.name === "constructor";
  const heritage = fn.parent?.parent?.part("class_heritage");
  if (!isConstructor || !heritage?.text.startsWith("extends")) return afterDirectives(body);
  return body.parts.find(({ text }) => /^super\s*\(/.test(text))?.end;
}

function bodyWrapping(fn: Code): Wrapping | undefined {
  const body = fn.field("body");
  if (!body) return undefined;
  const name = JSON.stringify(fullName(fn).replaceAll(" ", "").slice(-MAX_NAME_LENGTH));
  const inputs = [fn.is("arrow_function") ? "null" : "this", ...parameterNames(fn)];
  const canPause = fn.hasToken("async") || fn.hasToken("*");
  const begins = `${WATCHER}.begins(${name}, [${inputs.join(", ")}], ${canPause})`;
  const before = `;const ${CALL} = ${HAS_WATCHER} ? ${begins} : ${NO_CALL}; try {`;
  const handler = `catch (${ERROR}) { throw ${CALL}.throws(${ERROR}); }`;
  const after = `} ${handler} finally { if (${CALL}.ends()) return ${CALL}.instead(); }`;
  if (!body.is("statement_block")) return around(body, `{${before} return ${CALL}.returns(`, `); ${after}}`);
  const start = startOfWatching(fn, body);
  return start === undefined ? undefined : { start, end: body.end - 1, before, after };
}

/** `result` is a `return` or a `yield`. */
function resultWrapping(result: Code): Wrapping | undefined {
  const [value] = result.parts;
  if (!value) return undefined;
  if (result.is("Return")) return around(value, ` ${CALL}.returns((`, "))");
  // Only a `yield` whose own value is unused can be repeated or left out.
  const isWholeStatement = result.parent?.is("ExpressionStatement");
  return isWholeStatement && !result.hasToken("*") ? around(value, `* ${CALL}.yields((`, "))") : undefined;
}

function isCallback(callee: Code): boolean {
  if (!callee.is("identifier")) return false;
  return callee.ancestors.some((outer) => outer.is("Function") && parameterNames(outer).includes(callee.text));
}

/** What goes to a writer or to a callback is a result too. */
function outputWrappings(call: Code): Wrapping[] {
  const callee = call.field("function");
  const list = call.field("arguments");
  if (!callee || !list?.is("Arguments")) return [];
  const method = callee.field("property")?.text;
  const isOutput = method ? WRITERS.test(method) : isCallback(callee);
  if (!isOutput) return [];
  return list.parts.flatMap((argument, index) => {
    if (argument.is("Spread")) return [];
    const name = JSON.stringify(`${method ?? callee.text}.${index}`);
    return [around(argument, `(${HAS_WATCHER} ? ${WATCHER}.passes : (_, v) => v)(${name}, `, ")")];
  });
}

/** Each line of the file keeps its number. */
export function withWatcher(root: Code): string {
  const bodies = new Map(root.search("Function").map((fn) => [fn, bodyWrapping(fn)]));
  const isWatched = (code: Code): boolean => {
    const fn = code.enclosing("Function");
    const body = fn && bodies.get(fn);
    return body !== undefined && body.start <= code.start;
  };
  const results = root.search("Return", "Yield").filter(isWatched).map(resultWrapping);
  const outputs = root.search("Call").flatMap(outputWrappings);
  const wrappings = [...bodies.values(), ...results, ...outputs].filter((wrapping) => wrapping !== undefined);
  return wrapped(root.source, wrappings);
}
