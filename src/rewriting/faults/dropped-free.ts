import { type FaultType, skipping } from "./contract.js";
import { releasesIn } from "./releases.js";
import { removal } from "./removal.js";

/** A pointer is never freed. */
export const droppedFree: FaultType = {
  name: "dropped-free",
  needsManualMemory: true,
  leaks: true,
  changes: (body) =>
    releasesIn(body).map(({ statement }) => ({
      at: statement,
      splices: [removal(statement)],
      wrappings: [skipping(statement)],
    })),
};
