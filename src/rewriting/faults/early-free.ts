import { lineEnd, lineStart, marginAt, startsLine } from "../text/lines.js";
import { inserting, type Span, spanOver } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { statementsBefore } from "../tree/statements.js";
import { type Change, type FaultType, type SwitchWrapping, skipping, wrapping } from "./contract.js";
import { type Release, releasesIn } from "./releases.js";
import { removal, startOfLeadingComments } from "./removal.js";
import { oneLine } from "./shapes.js";

/** A pointer is freed before the last statement that uses it. */
export const earlyFree: FaultType = {
  name: "early-free",
  needsManualMemory: true,
  changes: (body) => releasesIn(body).flatMap(movedUp),
};

function movedUp(release: Release): Change[] {
  const { statement } = release;
  const { source } = statement;
  const user = lastUser(release);
  if (!user) return [];
  const start = startOfLeadingComments(user);
  if (!startsLine(source, start) || !startsLine(source, statement.start)) return [];

  const newline = source.endsWith("\r\n", lineEnd(source, start)) ? "\r\n" : "\n";
  const line = marginAt(source, user.start) + statement.text + newline;
  return [
    {
      at: statement,
      splices: [inserting(lineStart(source, start), line), removal(statement)],
      wrappings: [runningFirst(spanOver(user, statement), statement.text), skipping(statement)],
    },
  ];
}

/** The last statement before the release that mentions its pointer, if that is a simple one which does not set it. */
function lastUser({ statement, freed }: Release): Code | undefined {
  const mentionsPointer = (earlier: Code): boolean => earlier.all("Name", "Member").some(({ text }) => text === freed);
  const user = statementsBefore(statement).findLast(mentionsPointer);
  if (!user?.is("ExpressionStatement", "If", "For", "While") || user.hasToken("do")) return undefined;
  const setsPointer = user.all("Assignment").some((assignment) => assignment.field("left")?.text === freed);
  return setsPointer ? undefined : user;
}

/** Runs `statement` before the code in `span` while the fault is on. */
function runningFirst(span: Span, statement: string): SwitchWrapping {
  return wrapping(span, ({ on }) => [`if (${on}) ${oneLine(statement)} `, ""]);
}
