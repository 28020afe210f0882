import type { Cut } from "../../../rewriting/cut.js";
import type { Types } from "../../../rewriting/dialect.js";
import { split } from "../../../rewriting/naming/words.js";
import { marginAt, wordsIn } from "../../../rewriting/text/lines.js";
import { insertingAfter, insertingBefore } from "../../../rewriting/text/moving.js";
import { covers } from "../../../rewriting/text/splices.js";
import { listed } from "../../../rewriting/text/style.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { assignment } from "../../../rewriting/tree/expressions.js";
import type { Helper, HelperPlace, Parameter, Writer } from "../../../rewriting/writer.js";
import { typeCost } from "./checking.js";
import { type Host, hostFor } from "./helper-hosts.js";
import type { JavaScriptWriter } from "./writer.js";

// Writes a new JavaScript or TypeScript function, and the call of it.

/** How much worse a helper looks if it takes `this` as a parameter, or is nested. The scale is that of `merit`. */
const COST = { selfAsParameter: 0.5, nested: 0.5 };

const MIN_SELF_NAME_LENGTH = 3;

/** The type parameters, of `fn` and of what is around it within `top`, that some text needs. */
function neededTypeParameters(fn: Code, top: Code, text: string): Code[] {
  const holders = [fn, ...fn.ancestors].filter((each) => covers(top, each)).reverse();
  const visible = holders.flatMap((each) => each.field("type_parameters")?.parts ?? []);
  const mentionedIn = (words: string): Code[] => visible.filter(({ name }) => wordsIn(words).has(name));
  const withBounds = [text, ...mentionedIn(text).map((each) => each.text)];
  return mentionedIn(withBounds.join(" "));
}

function selfType({ owner, isStatic }: Host): string {
  if (!owner?.name || isStatic) return "any";
  const parameters = owner.field("type_parameters")?.parts.map(({ name }) => name);
  return parameters ? `${owner.name}<${parameters.join(", ")}>` : owner.name;
}

/** A name for the parameter that stands for `this`: the last word of the class, if that is free. */
function selfName(write: Writer, fn: Code, { owner }: Host): string | undefined {
  const targets = [fn, ...fn.ancestors].map((each) => assignment(each.parent)?.target.text ?? "");
  const prototypeOf = targets.map((target) => /^(\w+)\.prototype\./.exec(target)?.[1]).find(Boolean);
  const noun = split(owner?.name ?? prototypeOf ?? "").at(-1) ?? "";
  const used = wordsIn(fn.text);
  return [noun, "self", "instance", "owner"].find(
    (name) => name.length >= MIN_SELF_NAME_LENGTH && !used.has(name) && !write.isReserved(name),
  );
}

const angled = (items: string[]): string => (items.length > 0 ? `<${items.join(", ")}>` : "");

export function helperPlace(write: JavaScriptWriter, types: Types, fn: Code, cut: Cut): HelperPlace | undefined {
  const host = hostFor(types, fn, cut);
  const costOfTypes = types.isChecked ? typeCost(types, fn, cut) : 0;
  if (!host || costOfTypes === undefined) return undefined;
  const isMethod = host.form === "method";
  const needsSelf = host.thisUses.length > 0 && !isMethod;
  const self = needsSelf ? selfName(write, fn, host) : undefined;
  if (needsSelf && !self) return undefined;

  const leading: Parameter[] = self ? [{ name: self, type: types.isChecked ? selfType(host) : undefined }] : [];
  const parameterTypes = ({ parameters }: Helper): string =>
    [...leading, ...parameters].map(({ type }) => type).join(" ");
  const generics = (helper: Helper): Code[] =>
    neededTypeParameters(fn, host.statement, [parameterTypes(helper), helper.returns, helper.body].join(" "));
  const usesHash = isMethod && (!types.isChecked || cut.nodes.some((node) => node.has("private_property_identifier")));
  const selfCost = self ? COST.selfAsParameter : 0;
  const nestingCost = host.form === "nested" ? COST.nested : 0;
  const star = cut.yields ? "*" : "";
  const methodKeyword = usesHash ? star : `private ${star}`;

  return {
    inputs: cut.inputs,
    edits: self ? host.thisUses.map((code) => code.replacedBy(self)) : [],
    cost: costOfTypes + selfCost + nestingCost,
    spell: (name) => (usesHash ? `#${name}` : name),
    parameter: (variable) => ({
      name: variable.name,
      type: types.isChecked ? (types.ofVariable(variable, cut) ?? "any") : undefined,
    }),

    define(helper) {
      // A function's type parameters have no variance, and need no default.
      const declared = generics(helper).map(({ text }) => text.replace(/^(in |out )+| = [^>][\s\S]*$/g, ""));
      const keyword = isMethod ? methodKeyword : `function${star} `;
      const opening = `${keyword}${helper.name}${angled(declared)}${write.gap}(`;
      const closing = helper.returns ? `): ${helper.returns}` : ")";
      const parameters = [...leading, ...helper.parameters].map(write.parameter);
      const column = marginAt(fn.source, host.statement.start).length + " {".length;
      const code = write.block(listed(write, column, opening, parameters, closing), helper.body);
      return host.form === "nested"
        ? insertingBefore(host.statement, code, 1)
        : insertingAfter(host.statement, code, 1);
    },

    call(helper, column) {
      const names = generics(helper).map(({ name }) => name);
      const inferable = wordsIn(parameterTypes(helper));
      const given = names.every((name) => inferable.has(name)) ? "" : angled(names);
      const delegation = cut.yields ? "yield* " : "";
      const receiver = isMethod ? "this." : "";
      const callee = `${delegation}${receiver}${helper.name}`;
      const values = [...leading.map(() => "this"), ...helper.parameters.map(({ name }) => name)];
      return listed(write, column, `${callee}${given}(`, values, ")");
    },
  };
}
