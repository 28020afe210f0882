import type { Dual, Operator } from "../../../../rewriting/contract.js";
import { bundling, copiableAt, inTextOrder, restOfBlock } from "../refactor/bundle.js";
import { type Code, statementsOf } from "../refactor/code.js";
import { blocksOf, usesIn } from "../refactor/cuts.js";
import { declaringBefore, isListed, type Typed, type Value, valuesOf } from "../refactor/hoist.js";
import { importing } from "../refactor/imports.js";
import { ownCallee } from "../refactor/members.js";
import { coupleNames } from "../refactor/naming/classes.js";
import { topicsOf, variableNoun } from "../refactor/naming/nouns.js";
import { freeLocalName, pairs, plural, split } from "../refactor/naming/words.js";
import { bestOf, type Option } from "../refactor/ranking.js";
import { isCarrier, isNest, isScaffold, makesScaffold } from "../refactor/scaffolding.js";
import { reaches, remoteness, type Spot } from "../refactor/spots.js";
import { local } from "../refactor/style.js";
import { isPrimitive } from "../refactor/types.js";

/** A container of the JDK. Primitives only ever go into arrays, since boxing would change overloads and `==`. */
interface Container {
  type: string;
  creation: string;
  names: string[];
  imports: string[];
  access(index: number): string;
}

const ENDINGS = ["scope", "source", "selection"];

function sequenceOf(spot: Spot, values: [Typed, Typed]): Container {
  const [{ type }] = values;
  const nouns = values.map(variableNoun);
  const shared = split(nouns[0] ?? "").findLast((word) => nouns.every((noun) => split(noun).includes(word)));
  const names = [
    ...coupleNames(values),
    ...(shared ? [plural(shared)] : []),
    "operands",
    "inputs",
    ...pairs(topicsOf(spot), ["values"]),
  ];
  const items = values.map(({ name }) => name).join(", ");
  if (isPrimitive(type))
    return { type: `${type}[]`, creation: `{ ${items} }`, names, imports: [], access: (index) => `[${index}]` };
  const creation = `Arrays.${spot.draft.level < 8 && type.includes("?") ? `<${type}>` : ""}asList(${items})`;
  return { type: `List<${type}>`, creation, names, imports: ["Arrays", "List"], access: (index) => `.get(${index})` };
}

function contained(spot: Spot, at: Code, values: Typed[], container: Container): Dual | undefined {
  const name = freeLocalName(spot, container.names);
  const imports = importing(spot.draft, container.imports);
  if (!name || !imports) return undefined;
  return spot.draft.finish([
    ...imports,
    declaringBefore(at, local(spot.draft.style, container.type, name, container.creation)),
    ...values.flatMap((value, index) =>
      usesIn(value, restOfBlock(at)).map((use) => use.replacedBy(name + container.access(index))),
    ),
  ]);
}

function ofPair(spot: Spot, at: Code, [first, second]: [Typed, Typed]): Option[] {
  const values: [Typed, Typed] = [first, second];
  if (values.some(({ type }) => isNest(type, at))) return [];
  const make = (): Dual | undefined =>
    spot.draft.finish(bundling(spot, { at, moved: [], copied: values, endings: ENDINGS })?.splices);
  if (values.some(({ type }) => isCarrier(type, at)))
    return [{ score: values.some((value) => isScaffold(value) && value.initializer) ? -1 : 3, make }];
  if (first.type === second.type)
    return [{ score: 2.5, make: () => contained(spot, at, values, sequenceOf(spot, values)) }];
  return [{ score: 0.8, make }];
}

function isHandedOn(use: Code): boolean {
  const call = use.parent?.is("argument_list") ? use.parent.parent : undefined;
  return !!call && (makesScaffold(call) || (call.is("method_invocation") && !!ownCallee(call)?.has("private")));
}

function optionsAt(spot: Spot, at: Code): Option[] {
  const reads = (value: Typed): Code[] => usesIn(value, restOfBlock(at));
  // To pack values only to unpack them in the next call would be no access at all.
  const isPutToUse = (value: Typed): boolean =>
    reads(value).some((use) => !spot.draft.isHidden(use) && !isHandedOn(use));
  const distance = (value: Typed): number => Math.min(...reads(value).map((use) => remoteness(spot, use)));
  // A lone read just after the container is made fools no one, and a great many make the method hard to read.
  const fit = (values: Typed[]): number =>
    -Math.abs(Math.log2(values.flatMap(reads).length / 5)) / 2 - Math.min(...values.map(distance));
  const values = inTextOrder(
    copiableAt(spot, at)
      .filter((value) => isPutToUse(value) && (isCarrier(value.type, at) || !isScaffold(value)))
      .sort((a, b) => distance(a) - distance(b))
      .slice(0, 4),
  );
  return values.flatMap((first, index) =>
    values
      .slice(index + 1)
      .flatMap((second) =>
        ofPair(spot, at, [first, second]).map(({ score, make }) => ({ score: score + fit([first, second]), make })),
      ),
  );
}

/** Where the method has no variable to speak of, a value gets one first. */
function ofValue(value: Value): Dual | undefined {
  const declared = value.declared();
  if (!declared) return undefined;
  const { spot, variable } = declared;
  const at = variable.declaration.parent?.parts.find((statement) => statement.start >= variable.declaration.end);
  const [best] = at && isListed(at) ? optionsAt(spot, at).sort((a, b) => b.score - a.score) : [];
  return best?.make();
}

function options(spot: Spot): Option[] {
  const statements = blocksOf(spot)
    .filter((block) => !block.is("switch_block_statement_group"))
    .flatMap(statementsOf)
    .filter((statement) => isListed(statement) && reaches(spot, statement));
  return [
    ...statements.flatMap((statement) => optionsAt(spot, statement)),
    ...valuesOf(spot).map((value) => ({ score: value.score - 6, make: () => ofValue(value) })),
  ];
}

/** Has values reached through an object that holds them, a list or an array. */
export const nestedAccess: Operator = { name: "nested-access", candidates: (job) => bestOf(job, options) };
