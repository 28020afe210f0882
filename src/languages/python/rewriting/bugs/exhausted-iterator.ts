import { between, type Code } from "../../../../rewriting/code.js";
import { type Mistake, slip, swap } from "../../../../rewriting/scripting/bugs/mistake.js";
import {
  argumentsOf,
  assignment,
  CLOSURES,
  COMPREHENSIONS,
  calledName,
  calleeOf,
  LOOPS,
  measured,
  ownerOf,
} from "../../../../rewriting/scripting/shapes.js";
import { isParameter, variableAt } from "../../../../rewriting/scripting/variables.js";

const LAZY = /^(map|filter|zip|reversed|enumerate|iter|islice|chain|from_iterable|starmap|takewhile|dropwhile)$/;

export const exhaustedIterator: Mistake = {
  name: "exhausted-iterator",
  slips: ({ root, scoping }) =>
    root.all("assignment").flatMap((code) => {
      const made = assignment(code);
      const variable = variableAt(scoping, made?.target);
      if (!made || !variable) return [];
      const reads = variable.uses.filter((use) => use.reads && use.code.start > code.end).map((use) => use.code);
      const isRepeated = (read: Code): boolean =>
        between(read, variable.scope).some(
          (each) =>
            each.is(...LOOPS, ...COMPREHENSIONS, ...CLOSURES) &&
            each.start > code.end &&
            (each.field("right") ?? each.part("for_in_clause")?.field("right")) !== read,
        );
      // An index or a length would fail at once, which nobody overlooks.
      if (reads.some((read) => ownerOf(read.parent) === read || measured(read.parent?.parent ?? read))) return [];
      if (reads.length < 2 && !reads.some(isRepeated)) return [];
      if (made.value.is("list_comprehension"))
        return slip("generator", code, swap(made.value, `(${made.value.text.slice(1, -1)})`));
      const [items] = /^(list|tuple)$/.test(calleeOf(made.value)?.text ?? "") ? argumentsOf(made.value) : [];
      const given = variableAt(scoping, items);
      const isLazy =
        items?.is("generator_expression") ||
        LAZY.test(calledName(items)) ||
        (given && given !== variable && isParameter(given));
      return items && isLazy ? slip("unlisted", code, swap(made.value, items.text)) : [];
    }),
};
