import { type Code, covers, wordsIn } from "../../../rewriting/code.js";
import { marginAt } from "../../../rewriting/margins.js";
import type { Cut, Home, Parameter, Variable } from "../../../rewriting/scripting/dialect.js";
import { hostWithin, neededScope } from "../../../rewriting/scripting/homes.js";
import { insertingAfter, insertingBefore, listed } from "../../../rewriting/scripting/layout.js";
import { classOf, decorated, parametersOf } from "../../../rewriting/scripting/shapes.js";
import { writesOf } from "../../../rewriting/scripting/variables.js";
import { scoping } from "./scoping.js";
import type { PythonWriter } from "./writer.js";

/** The `self` of a method that only instances of its class can be given. */
function selfOf(fn: Code, cut: Cut): Variable | undefined {
  const owner = classOf(fn);
  const self = cut.inputs.find(({ name, uses }) => name === "self" && uses[0]?.code === parametersOf(fn)[0]);
  if (!owner || !self || writesOf(self).length > 1 || /def __getattribute__\b/.test(owner.text)) return undefined;
  const decorators = decorated(fn).parts.filter((part) => part.is("decorator"));
  // A method that is taken from its class, as in `push = Stack.push`, may get any object.
  const isBorrowed = new RegExp(`\\b${owner.name}\\.${fn.name}\\b(?!\\(self\\b)`).test(
    fn.source.replace(/`[^`\n]*`/g, ""),
  );
  return isBorrowed || decorators.some(({ text }) => /static|classmethod/.test(text)) ? undefined : self;
}

/** Annotations are evaluated where the function is defined, so only those that mean the same there are kept. */
function parameterFor(fn: Code, { name, uses }: Variable, isMethod: boolean): Parameter {
  const declared = uses[0]?.code.parent;
  const type =
    declared?.is("typed_parameter", "typed_default_parameter") && uses.filter((use) => use.writes).length === 1
      ? declared.field("type")?.text
      : undefined;
  const isPortable =
    !fn.field("type_parameters") &&
    declared?.parent?.parent === fn &&
    (isMethod || fn.ancestors.every((each) => !each.is("class_definition", "function_definition")));
  const isBuiltIn = [...wordsIn(type ?? "")].every((word) =>
    /^(int|str|bool|float|bytes|list|dict|set|tuple|None)$/.test(word),
  );
  return { name, type: (isPortable || isBuiltIn) && !type?.includes("\n") ? type : undefined };
}

export function homeFor(root: Code, write: PythonWriter, fn: Code, cut: Cut): Home | undefined {
  const names = cut.nodes.flatMap((node) => node.all("identifier")).map(({ text }) => text);
  if (names.some((name) => name === "super" || name === "__class__")) return undefined;
  // Nested definitions would get other qualified names, which callers can see.
  if (cut.nodes.some((node) => node.all("function_definition", "class_definition").length > 0)) return undefined;
  const scope = neededScope(scoping, fn, cut);
  const self = (scope && !covers(scope, classOf(fn))) || !scope ? selfOf(fn, cut) : undefined;
  const host = self ? decorated(fn) : hostWithin(scope ?? root, fn);
  if (!host) return undefined;
  const isMangled = names.some((name) => /^__(?!.*__$)/.test(name));
  if (isMangled && host.enclosing("class_definition") !== fn.enclosing("class_definition")) return undefined;
  // A function whose first parameter is called `self` looks out of place.
  const isStray = !self && cut.inputs.some(({ name }) => name === "self" || name === "cls");
  const prefix = cut.awaits ? "await " : cut.yields ? "yield from " : "";
  return {
    inputs: cut.inputs.filter((variable) => variable !== self),
    edits: [],
    cost: isStray ? 2 : 0,
    spell: (name) => (scope && !self ? "" : "_") + write.local(name),
    parameter: (variable) => parameterFor(fn, variable, !!self),
    define({ name, parameters, body }) {
      const list = [
        ...(self ? ["self"] : []),
        ...parameters.map((each) => (each.type ? `${each.name}: ${each.type}` : each.name)),
      ];
      const header = listed(
        write,
        marginAt(fn.source, host.start).length,
        `${cut.awaits ? "async " : ""}def ${name}(`,
        list,
        ")",
      );
      const code = write.block(header, body);
      // Before its first caller, which may run while the module loads.
      return self ? insertingAfter(host, code, 1) : insertingBefore(host, code, scope ? 1 : 2);
    },
    call: ({ name }, values, margin) => listed(write, margin, `${prefix}${self ? "self." : ""}${name}(`, values, ")"),
  };
}
