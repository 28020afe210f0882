import type { BugType } from "../../../../rewriting/contract.js";
import { bugType, type Slip, type Source } from "./bug-type.js";
import { frontInsertions } from "./routing/insertions.js";
import { permutedSlots, swappedPairs, transposedSlots } from "./routing/slots.js";

const FORMS = [permutedSlots, transposedSlots, swappedPairs, frontInsertions];

export const misroutedElement: BugType = bugType("misrouted-element", (source: Source): Slip[] =>
  FORMS.flatMap((form) => form(source)),
);
