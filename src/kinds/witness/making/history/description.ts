const MOST_CHARACTERS = 2000;

/** Lines about people and tools, such as "Signed-off-by: ...", and the rule that GitHub puts before them. */
const TRAILER = /^\s*([\w-]+-(by|id|on)|cc|reviewers?):.*$|^\s*\(cherry picked from.*$|^-{3,}$/gim;
/** A link leads an agent with a network to the fix. */
const ADDRESS = /\bhttps?:\/\/\S+\/(issues?|pulls?|commits?|browse|merge_requests)\/\S+/g;

/** What a commit's message says of the bug, for the brief. */
export function descriptionOf(message: string): string {
  const text = message.replaceAll("\r\n", "\n").replace(TRAILER, "").replace(ADDRESS, "");
  const tidy = text.replace(/[ \t]+$/gm, "").replace(/\n{3,}/g, "\n\n");
  return [...tidy.trim()].slice(0, MOST_CHARACTERS).join("");
}
