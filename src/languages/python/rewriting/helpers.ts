import { hostWithin, neededScope } from "../../../rewriting/analysis/file-names.js";
import { type Variable, writesOf } from "../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../rewriting/cut.js";
import { columnOf, wordsIn } from "../../../rewriting/text/lines.js";
import { insertingAfter, insertingBefore } from "../../../rewriting/text/moving.js";
import { covers } from "../../../rewriting/text/splices.js";
import { listed } from "../../../rewriting/text/style.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { classOf, decorated, parametersOf } from "../../../rewriting/tree/functions.js";
import type { HelperPlace } from "../../../rewriting/writer.js";
import { scoping } from "./scoping.js";
import type { PythonWriter } from "./writer.js";

// Where a new Python function goes, and how it is written.

/** A plain function whose first parameter is called `self` looks out of place. */
const STRAY_SELF_COST = 2;
const BUILT_IN_TYPES = /^(int|str|bool|float|bytes|list|dict|set|tuple|None)$/;

/** The `self` of a method, if the cut uses it and it is surely an instance of the method's class. */
function selfOf(fn: Code, cut: Cut): Variable | undefined {
  const owner = classOf(fn);
  const self = cut.inputs.find(({ name, uses }) => name === "self" && uses[0]?.code === parametersOf(fn)[0]);
  if (!owner || !self || writesOf(self).length > 1 || /def __getattribute__\b/.test(owner.text)) return undefined;

  const decorators = decorated(fn).parts.filter((part) => part.is("Decorator"));
  if (decorators.some(({ text }) => /static|classmethod/.test(text))) return undefined;
  // A method that is taken from its class, as in `push = Stack.push`, may be given any object.
  const withoutQuotedCode = fn.source.replace(/`[^`\n]*`/g, "");
  const isTakenFromClass = new RegExp(`\\b${owner.name}\\.${fn.name}\\b(?!\\(self\\b)`).test(withoutQuotedCode);
  return isTakenFromClass ? undefined : self;
}

/** Annotations are evaluated where a function is defined, so only those that mean the same in the new place are kept. */
function annotationOf(fn: Code, variable: Variable, isMethod: boolean): string | undefined {
  const parameter = variable.uses[0]?.code.parent;
  if (!parameter?.is("typed_parameter", "typed_default_parameter") || writesOf(variable).length > 1) return undefined;
  const type = parameter.field("type")?.text;
  if (!type || type.includes("\n")) return undefined;

  const isInSameScope = isMethod || !fn.enclosing("Class", "Function");
  const isOwnParameter = parameter.parent?.parent === fn && !fn.field("type_parameters");
  const isBuiltIn = [...wordsIn(type)].every((word) => BUILT_IN_TYPES.test(word));
  return (isInSameScope && isOwnParameter) || isBuiltIn ? type : undefined;
}

function callPrefix({ awaits, yields }: Cut): string {
  if (awaits) return "await ";
  return yields ? "yield from " : "";
}

export function helperPlace(write: PythonWriter, fn: Code, cut: Cut): HelperPlace | undefined {
  const names = cut.nodes.flatMap((node) => node.all("Name")).map(({ text }) => text);
  if (names.includes("super") || names.includes("__class__")) return undefined;
  // Nested definitions would get other qualified names, which callers can see.
  if (cut.nodes.some((node) => node.has("Function", "Class"))) return undefined;

  const scope = neededScope(scoping, fn, cut.nodes);
  const self = scope && covers(scope, classOf(fn)) ? undefined : selfOf(fn, cut);
  const host = self ? decorated(fn) : hostWithin(scope ?? fn.root, fn);
  if (!host) return undefined;
  // Python adds the name of the class to a name that starts with two underscores.
  const hasMangledName = names.some((name) => /^__(?!.*__$)/.test(name));
  if (hasMangledName && host.enclosing("Class") !== fn.enclosing("Class")) return undefined;

  const isNested = scope !== undefined && !self;
  const hasStraySelf = !self && cut.inputs.some(({ name }) => name === "self" || name === "cls");
  return {
    inputs: cut.inputs.filter((variable) => variable !== self),
    edits: [],
    cost: hasStraySelf ? STRAY_SELF_COST : 0,
    spell: (name) => (isNested ? "" : "_") + write.localName(name),
    parameter: (variable) => ({ name: variable.name, type: annotationOf(fn, variable, self !== undefined) }),

    define({ name, parameters, body }) {
      const list = [...(self ? ["self"] : []), ...parameters.map(write.parameter)];
      const opening = `${cut.awaits ? "async " : ""}def ${name}(`;
      const code = write.block(listed(write, columnOf(fn.source, host.start), opening, list, ")"), body);
      if (self) return insertingAfter(host, code, 1);
      // A function goes before its first caller, which may run while the module loads.
      return insertingBefore(host, code, isNested ? 1 : 2);
    },

    call({ name, parameters }, column) {
      const values = parameters.map((parameter) => parameter.name);
      return listed(write, column, `${callPrefix(cut)}${self ? "self." : ""}${name}(`, values, ")");
    },
  };
}
