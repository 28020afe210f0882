import type { Target } from "../../core/target.js";

/** Leaves room for the rest of an id within the limit on a name's length. */
const MAX_PREFIX_LENGTH = 80;

/** The start of the id of each of a target's tasks. */
export const idPrefixOf = (target: Target): string => target.name.slice(0, MAX_PREFIX_LENGTH);
