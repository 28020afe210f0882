import { isCaptured, usesIn, type Variable } from "../analysis/variables.js";
import type { Cut } from "../cut.js";
import type { Dialect } from "../dialect.js";
import { helperNames } from "../naming/helpers.js";
import { columnOf } from "../text/lines.js";
import { lifted, placed } from "../text/moving.js";
import { covers, type Splice } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { plainAssignment } from "../tree/expressions.js";
import { CLOSURES } from "../tree/functions.js";
import { effectOf } from "../tree/statements.js";
import type { Helper, HelperPlace, Parameter, Plan } from "../writer.js";
import { replacedSpan } from "./cuts.js";
import { merit } from "./merit.js";
import { HOPELESS } from "./options.js";
import { remoteness, type Spot } from "./spots.js";

// Turns a cut into a function and a call of it. Most operators are built on this.

/** How an extraction differs from the plain one. */
export interface Variation {
  /** The names to try, in camel case and with the most fitting first. */
  names?: string[];
  /** The names that other parts of the same rewrite have taken. */
  taken?: string[];
  /** A parameter that comes after the cut's inputs. */
  extra?: Parameter;
  /** Makes the function's body from the moved code. */
  body?(moved: string): string;
  /** What the function returns in place of the cut's outputs, and the statement in which its caller takes that. */
  result?: { type: string | undefined; take(call: string): string };
}

export interface Extraction extends Plan {
  /** The code that takes the cut's place, at the left edge. */
  calling: string;
  definition: Splice;
}

const helperPlaces = new WeakMap<Cut, HelperPlace | undefined>();

export function helperPlaceOf({ draft, fn }: Spot, cut: Cut): HelperPlace | undefined {
  if (!helperPlaces.has(cut)) helperPlaces.set(cut, draft.dialect.helperPlace(fn, cut));
  return helperPlaces.get(cut);
}

/** The merit of a cut in the place where its function would go, whatever that function returns. */
export function meritInPlace(spot: Spot, cut: Cut): number {
  const own = merit(spot, cut);
  const place = own > HOPELESS ? helperPlaceOf(spot, cut) : undefined;
  return place ? own - place.cost : HOPELESS;
}

/** How good the plain extraction of a cut is. */
export function worth(spot: Spot, cut: Cut): number {
  const canReturnOutputs = cut.form !== "assign" || spot.draft.dialect.write.results(cut) !== undefined;
  return canReturnOutputs ? meritInPlace(spot, cut) : HOPELESS;
}

/** The same, less the cut's distance from the anchor. */
export function worthNearAnchor(spot: Spot, cut: Cut): number {
  const away = remoteness(spot, cut);
  return away === undefined ? HOPELESS : worth(spot, cut) - away;
}

/** The value that the cut's last statement gives its only output, if the new function can just return that. */
function closingValue(cut: Cut): Code | undefined {
  const last = cut.nodes.at(-1);
  const [output, ...others] = cut.outputs;
  const assigned = plainAssignment(effectOf(last));
  if (!assigned || !output || others.length > 0 || assigned.target.text !== output.name) return undefined;
  if (assigned.value.is(...CLOSURES, "Assignment", "Yield", "Initializer") || last?.text.includes("\n"))
    return undefined;
  return usesIn(output, cut).some((use) => isCaptured(output, use)) ? undefined : assigned.value;
}

/** The target of the cut's first use of a variable, if that use is a statement of the cut that gives it a value. */
function firstAssignment(cut: Cut, variable: Variable): Code | undefined {
  const [first] = usesIn(variable, cut);
  const statement = cut.nodes.find((node) => covers(node, first?.code));
  if (!statement || usesIn(variable, statement).length > 1) return undefined;
  const target = plainAssignment(effectOf(statement))?.target;
  return target === first?.code ? target : undefined;
}

/** The moved statements, with declarations for the scratch variables. `closing` is a value to return at once. */
function movedStatements({ write }: Dialect, cut: Cut, edits: Splice[], closing?: Code): string {
  const last = cut.nodes.at(-1) ?? cut.nodes[0];
  const { source } = last;
  const declarations: string[] = [];
  let allEdits = [...edits];
  for (const variable of cut.scratch) {
    const target = firstAssignment(cut, variable);
    if (target) allEdits.push(target.replacedBy(write.declaration(variable)));
    else declarations.push(write.statement(write.declaration(variable)));
  }
  if (closing) {
    const returning = placed(source, last, write.returning(lifted(source, closing, edits)));
    allEdits = [...allEdits.filter((edit) => !covers(last, edit)), returning];
  }
  return [...declarations, lifted(source, cut, allEdits)].join("\n");
}

function helperBody(dialect: Dialect, cut: Cut, place: HelperPlace, variation: Variation): string {
  const { write } = dialect;
  if (variation.body) return variation.body(movedStatements(dialect, cut, place.edits));
  if (cut.form === "value") return write.returning(movedStatements(dialect, cut, place.edits));
  const closing = closingValue(cut);
  const moved = movedStatements(dialect, cut, place.edits, closing);
  return cut.form === "assign" && !closing ? `${moved}\n${write.results(cut)?.give}` : moved;
}

/** Writes the code around the call that takes a cut's place. Undefined if the language cannot return the cut's outputs. */
function callerFor({ write }: Dialect, cut: Cut, { result }: Variation): ((call: string) => string) | undefined {
  if (result) return result.take;
  switch (cut.form) {
    case "value":
      return (call) => call;
    case "call":
      return (call) => write.statement(call);
    case "return":
      return (call) => write.statement(`return ${call}`);
    case "assign":
      return write.results(cut)?.take;
  }
}

export function extracting(spot: Spot, cut: Cut, variation: Variation = {}): Extraction | undefined {
  const { draft } = spot;
  const { dialect, text } = draft;
  const place = helperPlaceOf(spot, cut);
  const caller = callerFor(dialect, cut, variation);
  if (!place || !caller) return undefined;
  const name = draft.freeName(variation.names ?? helperNames(spot, cut), place.spell, variation.taken);
  if (!name) return undefined;

  const parameters = place.inputs.map(place.parameter);
  if (variation.extra) parameters.push(variation.extra);
  const helper: Helper = {
    name,
    parameters,
    returns: variation.result ? variation.result.type : dialect.types.ofResult(cut),
    body: helperBody(dialect, cut, place, variation),
  };
  const replaced = replacedSpan(cut);
  const calling = caller(place.call(helper, columnOf(text, replaced.start) + caller("").length));
  const definition = place.define(helper);
  return { splices: [placed(text, replaced, calling), definition], names: [name], calling, definition };
}

/** Extracts cuts that do not overlap, each under a name of its own. `variations` go with the first cuts. */
export function extractingAll(spot: Spot, cuts: Cut[], variations: Variation[] = []): (Plan | undefined)[] {
  const taken: string[] = [];
  return cuts.map((cut, index) => {
    const plan = extracting(spot, cut, { ...variations[index], taken });
    taken.push(...(plan?.names ?? []));
    return plan;
  });
}
