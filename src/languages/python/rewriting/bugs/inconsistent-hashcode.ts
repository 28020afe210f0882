import type { Code } from "../../../../rewriting/code.js";
import { without } from "../../../../rewriting/scripting/bugs/conditions.js";
import { type Mistake, type Slip, slip, swap } from "../../../../rewriting/scripting/bugs/mistake.js";
import {
  argumentsOf,
  binary,
  calledName,
  calleeOf,
  isComparison,
  operandsOf,
  ownerOf,
  receiverOf,
} from "../../../../rewriting/scripting/shapes.js";
import { methodOf, stateIn, valueClasses } from "./value-classes.js";

export const inconsistentHashcode: Mistake = {
  name: "inconsistent-hashcode",
  slips: ({ root }) =>
    valueClasses(root).flatMap(({ owner, equals, hash }) =>
      equals && hash ? [...stricterHash(owner, equals, hash), ...looserEquals(equals, hash)] : [],
    ),
};

function stricterHash(owner: Code, equals: Code, hash: Code): Slip[] {
  const known = new Set([...stateIn(equals), ...stateIn(hash)]);
  const ignored = [...new Set(stateIn(methodOf(owner, "__init__")))].filter((field) => !known.has(field));
  return hash.all("call").flatMap((call) => {
    const [value] = calleeOf(call)?.text === "hash" ? argumentsOf(call) : [];
    if (!value || value.fills("arguments")) return [];
    const last = value.is("tuple") ? value.parts.at(-1) : undefined;
    const added = (field: string): string =>
      last
        ? `${value.source.slice(value.start, last.end)}, ${field}${value.source.slice(last.end, value.end).replace(/^,\)$/, ")")}`
        : `(${value.text}, ${field})`;
    const fields = value.all("attribute").filter((each) => stateIn(each)[0] === each.text && !ownerOf(each.parent));
    return [
      slip("extra-field", call, ...ignored.map((field) => swap(value, added(field)))),
      slip("identity", call, ...fields.map((field) => swap(field, `id(${field.text})`))),
      ...value.all("call").flatMap((folding) => {
        const text = /^(lower|upper|casefold|strip)$/.test(calledName(folding)) ? receiverOf(folding)?.text : undefined;
        return text ? slip("unfolded", folding, swap(folding, text)) : [];
      }),
    ];
  });
}

function looserEquals(equals: Code, hash: Code): Slip[] {
  const hashed = stateIn(hash);
  const chains = equals
    .all("boolean_operator")
    .filter((code) => binary(code)?.operator === "&&" && binary(code.parent)?.operator !== "&&");
  return chains.flatMap((chain) => {
    const compared = operandsOf(chain).filter(
      (operand) => isComparison(operand) && stateIn(operand).some((field) => hashed.includes(field)),
    );
    return compared.length < 2
      ? []
      : compared.map((operand) => slip("looser-equals", operand, swap(chain, without(chain, [operand]))));
  });
}
