import { deleting } from "../../text/splices.js";
import type { Code } from "../../tree/code.js";
import { hasComment } from "../../tree/comments.js";

/**
 * The text of `holder` without one item of a list in it, such as an argument. Undefined for the first item, which is
 * seldom the forgotten one, and where a comment could be about the item.
 */
export function withoutItem(holder: Code, item: Code): string | undefined {
  const items = item.parent?.parts ?? [];
  const previous = items[items.indexOf(item) - 1];
  if (!previous || hasComment(holder)) return undefined;
  return holder.edited(deleting(previous.end, item.end));
}
