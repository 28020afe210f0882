import type { FaultType } from "./contract.js";
import { removal } from "./lines.js";
import { releasesIn, wrapping } from "./shapes.js";

export const droppedFree: FaultType = {
  name: "dropped-free",
  grammars: ["c", "cpp"],
  leaks: true,
  changes: (body, text) =>
    releasesIn(body).map(({ statement }) => ({
      at: statement,
      splices: [removal(text, statement)],
      wrappings: [wrapping(statement, ({ on }) => [`if (!${on}) `, ""])],
    })),
};
