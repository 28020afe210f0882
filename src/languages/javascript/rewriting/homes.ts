import { type Code, covers, wordsIn } from "../../../rewriting/code.js";
import { marginAt } from "../../../rewriting/margins.js";
import { split } from "../../../rewriting/naming/words.js";
import type { Cut, Helper, Home, Types } from "../../../rewriting/scripting/dialect.js";
import { hostWithin, neededScope } from "../../../rewriting/scripting/homes.js";
import { extentOf, insertingAfter, insertingBefore, listed } from "../../../rewriting/scripting/layout.js";
import {
  assignment,
  CLASSES,
  calleeOf,
  classOf,
  FUNCTIONS,
  functionOf,
  isFunction,
  lastName,
  ownerOf,
} from "../../../rewriting/scripting/shapes.js";
import { usesIn, usesOutside } from "../../../rewriting/scripting/variables.js";
import { typeCost } from "./checking.js";
import { scoping } from "./scoping.js";
import type { JavaScriptWriter } from "./writer.js";

const OWN_THIS = [...FUNCTIONS.filter((kind) => kind !== "arrow_function"), "class_body"];

const isStrictBody = (body: Code | undefined): boolean => /^.use strict/.test(body?.parts[0]?.text ?? "");

/** Whether the functions of a file are kept in this one rather than at its top. */
function isEnvelope(code: Code): boolean {
  if (code.is("internal_module", "module")) return true;
  const called = code.parent?.is("parenthesized_expression") ? code.parent : code;
  return (
    isFunction(code) &&
    (isStrictBody(code.field("body")) || (calleeOf(called.parent ?? called) === called && !functionOf(code)))
  );
}

/** Whether code would turn from strict to sloppy, where a write that cannot be done fails without a word. */
function losesStrictness(root: Code, fn: Code, host: Code, nodes: Code[]): boolean {
  const isStrict = (code: Code): boolean =>
    code.ancestors.some(
      (each) => each.is(...CLASSES) || isStrictBody(each.is("statement_block", "program") ? each : undefined),
    );
  const writes = nodes.some(
    (code) =>
      code.operator === "delete" || ownerOf(code.is("update_expression") ? code.parts[0] : assignment(code)?.target),
  );
  return (
    writes &&
    isStrict(fn.field("body")?.parts[0] ?? fn) &&
    !isStrict(host) &&
    !root.parts.some((part) => part.is("import_statement", "export_statement"))
  );
}

/** Whether the cut uses members that code outside the class cannot reach. */
function needsMethod(owner: Code | undefined, nodes: Code[], types: Types): boolean {
  if (nodes.some((code) => code.is("private_property_identifier"))) return true;
  if (!owner || !types.isChecked) return false;
  const hidden = [
    ...owner.source.matchAll(/\b(?:private|protected) (?:(?:static|readonly|async|abstract|override|get|set) )*(\w+)/g),
  ].map(([, name]) => name);
  const base = /^extends (\w+)/.exec(owner.part("class_heritage")?.text ?? "")?.[1];
  const isForeign = !!base && !new RegExp(`\\bclass ${base}\\b`).test(owner.source);
  return nodes.some(
    (code) =>
      code.is("member_expression") && (hidden.includes(lastName(code)) || (isForeign && ownerOf(code)?.is("this"))),
  );
}

/** The type parameters, of `fn` and of what is around it within `top`, that a helper mentions. */
function typeParameters(fn: Code, top: Code, text: string): Code[] {
  const visible = [fn, ...fn.ancestors]
    .filter((each) => covers(top, each))
    .reverse()
    .flatMap((each) => each.field("type_parameters")?.parts ?? []);
  const mentioned = (words: string): Code[] => visible.filter(({ name }) => wordsIn(words).has(name));
  const direct = mentioned(text);
  return mentioned([text, ...direct.map((each) => each.text)].join(" "));
}

function selfType(owner: Code | undefined): string {
  const parameters = owner?.field("type_parameters")?.parts.map(({ name }) => name);
  return owner?.name ? owner.name + (parameters ? `<${parameters.join(", ")}>` : "") : "any";
}

export function homeFor(root: Code, write: JavaScriptWriter, types: Types, fn: Code, cut: Cut): Home | undefined {
  const nodes = cut.nodes.flatMap((node) => node.all());
  const own = nodes.filter((code) => !covers(cut, code.enclosing(...OWN_THIS)));
  // Waiting for one more function takes more turns of the event loop, which other code can notice.
  if (
    cut.awaits ||
    own.some((code) => /^(super|arguments|new\.target)$/.test(code.text) && !code.is("property_identifier"))
  )
    return undefined;
  if (
    nodes.some((code) =>
      code.is("function_declaration", "generator_function_declaration", "class_declaration", "using_declaration"),
    )
  )
    return undefined;
  // A declaration without a value would be left behind unused, or be handed back as undefined.
  if (
    cut.outputs.some((variable) =>
      usesIn(variable, cut).every(({ code }) => code.parent?.is("variable_declarator") && !code.parent.field("value")),
    )
  )
    return undefined;
  if (cut.scratch.some((variable) => !cut.outputs.includes(variable) && usesOutside(variable, cut).length === 1))
    return undefined;

  const selves = own.filter((code) => code.is("this"));
  const method = [fn, ...fn.ancestors].find((each) => each.is(...OWN_THIS));
  const owner = method?.is("method_definition") ? classOf(method) : undefined;
  const scope = neededScope(scoping, fn, cut);
  const asMethod = needsMethod(fn.enclosing(...CLASSES), nodes, types);
  const isStatic = !!method?.hasToken("static");
  if (asMethod && (!owner || isStatic || covers(owner, scope) || selves.length === 0)) return undefined;
  // `this` cannot be read before `super()` has returned.
  const superCall = method?.all("super").find((each) => each.fills("function"));
  if (selves.length > 0 && superCall && superCall.end > cut.start) return undefined;
  const envelope = fn.ancestors.find((each) => each === scope || isEnvelope(each)) ?? root;
  const host = asMethod ? method : hostWithin(envelope, fn);
  if (!host || (!asMethod && losesStrictness(root, fn, host, nodes))) return undefined;
  const isNested = !asMethod && envelope === scope && !isEnvelope(envelope);
  if (isNested ? !extentOf(host) : host.is("return_statement")) return undefined;
  const cost = types.isChecked ? typeCost(types, fn, cut) : 0;
  if (cost === undefined) return undefined;

  const used = wordsIn(fn.text);
  const noun =
    split(owner?.name ?? /^(\w+)\.prototype\./.exec(assignment(method?.parent)?.target.text ?? "")?.[1] ?? "").at(-1) ??
    "";
  const self =
    selves.length > 0 && !asMethod
      ? [noun, "self", "instance", "owner"].find(
          (name) => name.length > 2 && !used.has(name) && !write.isReserved(name),
        )
      : undefined;
  if (selves.length > 0 && !asMethod && !self) return undefined;
  const isHashed = asMethod && (!types.isChecked || nodes.some((code) => code.is("private_property_identifier")));
  const generics = ({ parameters, returns, body }: Helper): Code[] => {
    const text = [
      self && selfType(isStatic ? undefined : owner),
      ...parameters.map(({ type }) => type),
      returns,
      body,
    ].join(" ");
    return typeParameters(fn, host, text);
  };
  return {
    inputs: cut.inputs,
    edits: self ? selves.map((code) => code.replacedBy(self)) : [],
    cost: cost + (self ? 0.5 : 0) + (isNested ? 0.5 : 0),
    spell: (name) => (isHashed ? `#${name}` : name),
    parameter: (variable) => ({
      name: variable.name,
      type: types.isChecked ? (types.ofVariable(variable, cut) ?? "any") : undefined,
    }),
    define(helper) {
      const first = self
        ? [{ name: self, type: types.isChecked ? selfType(isStatic ? undefined : owner) : undefined }]
        : [];
      const list = [...first, ...helper.parameters].map(({ name, type }) => (type ? `${name}: ${type}` : name));
      const declared = generics(helper).map(({ text }) => text.replace(/^(in |out )+| = [^>][\s\S]*$/g, ""));
      const star = cut.yields ? "*" : "";
      const lead = asMethod ? `${isHashed ? "" : "private "}${star}` : `function${star} `;
      const open = `${lead}${helper.name}${declared.length > 0 ? `<${declared.join(", ")}>` : ""}${write.gap}(`;
      const header = listed(
        write,
        marginAt(fn.source, host.start).length + 2,
        open,
        list,
        helper.returns ? `): ${helper.returns}` : ")",
      );
      return (isNested ? insertingBefore : insertingAfter)(host, write.block(header, helper.body), 1);
    },
    call(helper, values, margin) {
      const names = generics(helper).map(({ name }) => name);
      const inferable = wordsIn([self && selfType(owner), ...helper.parameters.map(({ type }) => type)].join(" "));
      const given = names.every((name) => inferable.has(name)) ? "" : `<${names.join(", ")}>`;
      return listed(
        write,
        margin,
        `${cut.yields ? "yield* " : ""}${asMethod ? "this." : ""}${helper.name}${given}(`,
        [...(self ? ["this"] : []), ...values],
        ")",
      );
    },
  };
}
