/** The name by which a dual marks its bug. A file that has this word is never rewritten. */
export const BUG = "__bug__";
