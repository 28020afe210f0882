import { closure, groupBy } from "../../support/collections.js";

/** Groups items that share a mark, directly or through other items. Groups and their items keep the given order. */
export function linked<T>(items: readonly T[], marksOf: (item: T) => Iterable<string>): T[][] {
  const marks = new Map(items.map((item) => [item, [...marksOf(item)]]));
  const pairs = items.flatMap((item) => (marks.get(item) ?? []).map((mark) => ({ mark, item })));
  const unfollowed = groupBy(pairs, ({ mark }) => mark);
  // Each mark is followed once, which keeps the work linear when many items share it.
  const follow = (mark: string): T[] => {
    const sharing = unfollowed.get(mark) ?? [];
    unfollowed.delete(mark);
    return sharing.map(({ item }) => item);
  };
  const neighboursOf = (item: T): T[] => (marks.get(item) ?? []).flatMap(follow);
  // A group is known by its first item.
  const firstOf = new Map<T, T>();
  for (const item of items) {
    if (firstOf.has(item)) continue;
    for (const member of closure([item], neighboursOf)) firstOf.set(member, item);
  }
  return [...groupBy(items, (item) => firstOf.get(item)).values()];
}
