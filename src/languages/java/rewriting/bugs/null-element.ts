import type { BugType } from "../../../../rewriting/contract.js";
import { bugType, type Slip, type Source } from "./bug-type.js";
import { forgottenContents, keptSizes, openGaps, shortCopies } from "./nulls/array-upkeep.js";
import { blankedEntries, blankedOnClear, blankedOnRemove } from "./nulls/evictions.js";
import { earlyStores, unfilteredStores } from "./nulls/stores.js";

const FORMS = [
  blankedOnRemove,
  blankedOnClear,
  blankedEntries,
  keptSizes,
  openGaps,
  forgottenContents,
  shortCopies,
  unfilteredStores,
  earlyStores,
];

export const nullElement: BugType = bugType("null-element", (source: Source): Slip[] =>
  FORMS.flatMap((form) => form(source)),
);
