import { type Change, replaceExpression } from "../../../rewriting/bugs/mutation.js";
import type { HashedClass, ValueClasses } from "../../../rewriting/dialect.js";
import { lifted } from "../../../rewriting/text/moving.js";
import { inserting } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import {
  argumentsOf,
  calledPath,
  isCallee,
  isOwner,
  isSelf,
  lastName,
  ownerOf,
} from "../../../rewriting/tree/expressions.js";
import { headerEnd } from "../../../rewriting/tree/functions.js";
import { statementsOf } from "../../../rewriting/tree/statements.js";
import { distinctBy } from "../../../support/collections.js";

function methodOf(owner: Code, name: string): Code | undefined {
  return statementsOf(owner.field("body")).find((member) => member.is("Function") && member.name === name);
}

/** A method that nothing else in its class refers to by name, as `same = __eq__` would. */
function unreferencedMethod(owner: Code, name: string): Code | undefined {
  const mentions = owner.all("Name").filter((code) => code.text === name && !code.fills("property"));
  return mentions.length === 1 ? methodOf(owner, name) : undefined;
}

function stateIn(code: Code): Code[] {
  return code.all("Member").filter((member) => isSelf(ownerOf(member)) && !isCallee(member));
}

/** What the method gives to the built-in `hash`. */
function hashedValues(hash: Code): Code[] {
  const calls = hash.all("Call").filter((call) => calledPath(call) === "hash");
  return calls.flatMap((call) => argumentsOf(call).slice(0, 1)).filter((value) => !value.fills("arguments"));
}

/** A tuple of the value's elements, or of the value itself, and then the field. */
function withElement(value: Code, field: string): string {
  const last = value.is("tuple") ? value.parts.at(-1) : undefined;
  if (!last) return `(${value.text}, ${field})`;
  // A tuple of one needed its comma.
  return value.edited(inserting(last.end, `, ${field}`)).replace(/,\)$/, ")");
}

function extraFields({ owner, equals, hash }: HashedClass): { field: string; change: Change }[] {
  const initializer = methodOf(owner, "__init__");
  const [value] = hashedValues(hash);
  if (!initializer || !value) return [];
  const used = [...stateIn(equals), ...stateIn(hash)].map(({ text }) => text);
  const unused = distinctBy(stateIn(initializer), ({ text }) => text).filter(({ text }) => !used.includes(text));
  return unused.map((field) => ({
    field: lastName(field),
    change: replaceExpression(value, withElement(value, field.text)),
  }));
}

function identityHashes({ hash }: HashedClass): Change[] {
  const fields = hashedValues(hash).flatMap(stateIn);
  return fields.filter((field) => !isOwner(field)).map((field) => replaceExpression(field, `id(${field.text})`));
}

export function valueClassesIn(root: Code): ValueClasses {
  return {
    all: () =>
      root.all("Class").map((owner) => ({
        owner,
        equals: unreferencedMethod(owner, "__eq__"),
        hash: unreferencedMethod(owner, "__hash__"),
      })),
    isEquals: (method) => method.name === "__eq__",
    wrongNames: { equals: ["__equals__", "__equal__"], hash: ["__hashcode__"] },
    // A base class may define the method too, and then the project's tests do not expose the bug.
    fallsBackToIdentity: () => true,
    headerAfter: (method, edit) => lifted(method.source, { start: method.start, end: headerEnd(method) }, [edit]),
    stateIn,
    extraFields,
    identityHashes,
  };
}
