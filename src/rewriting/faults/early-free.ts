import { endOf, isKind, startOf } from "../syntax.js";
import type { FaultType } from "./contract.js";
import { indentAt, lineStart, newlineAt, removal, startsLine, withLeadingComments } from "./lines.js";
import { descendants, oneLine, releasesIn, wrapping } from "./shapes.js";

/** A pointer is freed before the last statement that uses it. */
export const earlyFree: FaultType = {
  name: "early-free",
  grammars: ["c", "cpp"],
  changes: (body, text) =>
    releasesIn(body).flatMap(({ statement, freed }) => {
      const user = statement
        .prevAll()
        .filter((earlier) => descendants(earlier, "identifier", "field_expression").some((use) => use.text() === freed))
        .sort((a, b) => startOf(b) - startOf(a))[0];
      const sets = user && descendants(user, "assignment_expression").some((it) => it.child(0)?.text() === freed);
      if (!user || sets || !isKind(user, "expression_statement", "if_statement", "for_statement", "while_statement"))
        return [];
      const start = startOf(withLeadingComments(text, user));
      if (!startsLine(text, start) || !startsLine(text, startOf(statement))) return [];
      const at = lineStart(text, start);
      const moved = `${indentAt(text, startOf(user))}${statement.text()}${newlineAt(text, start)}`;
      return [
        {
          at: statement,
          splices: [{ start: at, end: at, text: moved }, removal(text, statement)],
          wrappings: [
            {
              start: startOf(user),
              end: endOf(statement),
              around: ({ on }) => [`if (${on}) ${oneLine(statement.text())} `, ""],
            },
            wrapping(statement, ({ on }) => [`if (!${on}) `, ""]),
          ],
        },
      ];
    }),
};
