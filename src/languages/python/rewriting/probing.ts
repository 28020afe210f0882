import { type Feature, type Probing, UNREADABLE } from "../../../rewriting/probing.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { functionOf } from "../../../rewriting/tree/functions.js";

const SIZED_TYPES = ["str", "list", "tuple", "dict"];

/** Whether the file or the function gives the name of a built-in another meaning. */
function isShadowed(builtIn: string, place: Code): boolean {
  const definition = new RegExp(`^\\s*(def|class) ${builtIn}\\b|\\b${builtIn} =|import .*\\b${builtIn}\\b`, "m");
  const parameter = new RegExp(`[(,*]\\s*${builtIn}\\s*[,)=]`);
  return definition.test(place.source) || parameter.test(functionOf(place)?.field("parameters")?.text ?? "");
}

export const probing: Probing = {
  featuresOf({ name }, place, isNew) {
    if (isNew) return [];
    const ofType = (type: string, kind: Feature["kind"], expression: string): Feature[] => {
      if ([type, "len", "isinstance"].some((builtIn) => isShadowed(builtIn, place))) return [];
      const test = `isinstance(${name}, ${type})`;
      return [{ kind, subject: name, expression, guard: { holds: test, fails: `not ${test}` } }];
    };
    return [
      ...SIZED_TYPES.flatMap((type) => ofType(type, "size", `len(${name})`)),
      ...ofType("int", "number", name),
      { kind: "absence", subject: name, expression: `${name} is None`, opposite: `${name} is not None` },
      { kind: "flag", subject: name, expression: `${name} is True`, opposite: `${name} is not True` },
    ];
  },

  probe(place, features) {
    const values = features.map(({ expression, guard }) => {
      const value = `"%d" % (${expression})`;
      return guard ? `${value} if ${guard.holds} else "${UNREADABLE}"` : value;
    });
    return `__import__("sys").stderr.write("<${place}|%s>\\n" % "|".join([${values.join(", ")}]))`;
  },

  // `write` returns the number of characters, which is never 0 here.
  around: (probe) => ({ before: `(${probe} and (`, after: "))" }),
};
