import type { Probing } from "../../../rewriting/scripting/dialect.js";
import { functionOf } from "../../../rewriting/scripting/shapes.js";

export const probing: Probing = {
  featuresOf({ name }, place) {
    const isShadowed = (builtIn: string): boolean =>
      new RegExp(`^\\s*(def|class) ${builtIn}\\b|\\b${builtIn} =|import .*\\b${builtIn}\\b`, "m").test(place.source) ||
      new RegExp(`[(,*]\\s*${builtIn}\\s*[,)=]`).test(functionOf(place)?.field("parameters")?.text ?? "");
    const typed = (kind: "size" | "number", type: string): ReturnType<Probing["featuresOf"]> =>
      [type, "len", "isinstance"].some(isShadowed)
        ? []
        : [{ kind, expression: kind === "size" ? `len(${name})` : name, guard: `isinstance(${name}, ${type})` }];
    return [
      ...["str", "list", "tuple", "dict"].flatMap((type) => typed("size", type)),
      ...typed("number", "int"),
      { kind: "absent", expression: `${name} is None` },
      { kind: "boolean", expression: `${name} is True` },
    ];
  },
  probe(place, features) {
    const values = features.map(
      ({ expression, guard }) => `"%d" % (${expression})${guard ? ` if ${guard} else "-"` : ""}`,
    );
    return `__import__("sys").stderr.write("<${place}|%s>\\n" % "|".join([${values.join(", ")}]))`;
  },
};
