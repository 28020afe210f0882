// Writes probes: expressions that print features of the variables at one place, such as a length or a number.
import type { Types } from "../../../rewriting/dialect.js";
import { type Condition, type Feature, type Probing, UNREADABLE } from "../../../rewriting/probing.js";

/** The features of a value whose type is not known. Each is read only once its guard has shown the type. */
function guardedFeatures(name: string, quote: string): Feature[] {
  const isOfType = (type: string): Condition => ({
    holds: `typeof ${name} === ${quote}${type}${quote}`,
    fails: `typeof ${name} !== ${quote}${type}${quote}`,
  });
  const isArray = { holds: `Array.isArray(${name})`, fails: `!Array.isArray(${name})` };
  return [
    { kind: "size", subject: name, expression: `${name}.length`, guard: isOfType("string") },
    { kind: "size", subject: name, expression: `${name}.length`, guard: isArray },
    { kind: "number", subject: name, expression: name, guard: isOfType("number") },
    { kind: "absence", subject: name, expression: `${name} === undefined`, opposite: `${name} !== undefined` },
    { kind: "flag", subject: name, expression: `${name} === true`, opposite: `${name} !== true` },
  ];
}

/** The expression that a probe prints for a feature. It must not throw on a value that is not of its declared type. */
function printed({ kind, subject, expression, guard }: Feature): string {
  const measured = kind === "size" ? `Object(${subject}).length` : expression;
  const value = `Math.trunc(${measured})`;
  const condition = kind === "number" ? `typeof ${subject} === "number"` : guard?.holds;
  return condition ? `${condition} ? ${value} : "${UNREADABLE}"` : value;
}

export function probingFor(types: Types, quote: string): Probing {
  return {
    featuresOf(variable, place, isNew) {
      if (isNew) return [];
      const { name } = variable;
      const type = types.isChecked ? types.ofVariable(variable, place) : "any";
      if (type === "any" || type === "unknown") return guardedFeatures(name, quote);
      if (type === "number") return [{ kind: "number", subject: name, expression: name }];
      const hasLength = type === "string" || /^[\w.]+\[\]$/.test(type ?? "");
      return hasLength ? [{ kind: "size", subject: name, expression: `${name}.length` }] : [];
    },
    probe(place, features) {
      const values = features.map(printed).join(", ");
      return `String(globalThis.process.stderr.write("<${place}|" + [${values}].join("|") + ">\\n"))`;
    },
    // The probe's value is a string that is never empty.
    around: (probe) => ({ before: `(${probe} && (`, after: "))" }),
  };
}
