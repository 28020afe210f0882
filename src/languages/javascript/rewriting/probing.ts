import type { Probing, Types } from "../../../rewriting/scripting/dialect.js";

export function probingFor(types: Types, quote: string): Probing {
  return {
    featuresOf(variable, place) {
      const { name } = variable;
      const is = (type: string): string => `typeof ${name} === ${quote}${type}${quote}`;
      const size = { kind: "size", expression: `${name}.length` } as const;
      const type = types.isChecked ? types.ofVariable(variable, place) : "any";
      if (type === "string" || /^[\w.]+\[\]$/.test(type ?? "")) return [size];
      if (type === "number") return [{ kind: "number", expression: name }];
      if (type !== "any" && type !== "unknown") return [];
      return [
        { ...size, guard: is("string") },
        { ...size, guard: `Array.isArray(${name})` },
        { kind: "number", expression: name, guard: is("number") },
        { kind: "absent", expression: `${name} === undefined` },
        { kind: "boolean", expression: `${name} === true` },
      ];
    },
    probe(place, features) {
      // A value that belies its declared type must not make the probe fail.
      const read = (expression: string): string =>
        `Math.trunc(${expression.replace(/^(\w+)\.length$/, "Object($1).length")})`;
      const values = features.map(({ kind, expression, guard }) => {
        const holds = guard ?? (kind === "number" ? `typeof ${expression} === "number"` : undefined);
        return holds ? `${holds} ? ${read(expression)} : "-"` : read(expression);
      });
      return `String(globalThis.process.stderr.write("<${place}|" + [${values.join(", ")}].join("|") + ">\\n"))`;
    },
  };
}
