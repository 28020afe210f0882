export function groupBy<T, K>(items: Iterable<T>, key: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const name = key(item);
    const group = groups.get(name);
    if (group) group.push(item);
    else groups.set(name, [item]);
  }
  return groups;
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export const mean = (values: number[]): number => sum(values) / values.length;

/** Orders by code unit, so that no result depends on the machine's locale. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

/** The starting items, and all that `next` leads to from them. */
export function closure<T>(start: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const found = new Set(start);
  // A set's iterator also visits the items that are added on the way.
  for (const item of found) {
    for (const other of next(item)) found.add(other);
  }
  return found;
}

export function countBy<T>(items: Iterable<T>, key: (item: T) => string): Record<string, number> {
  return Object.fromEntries([...groupBy(items, key)].map(([name, group]) => [name, group.length]));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The first item with each key. */
export function distinctBy<T>(items: Iterable<T>, key: (item: T) => unknown): T[] {
  return [...groupBy(items, key).values()].map(([first]) => first);
}

/** At most `count` items at even steps, from the first to the last. `count` is 2 or more. */
export function spreadSample<T>(items: T[], count: number): T[] {
  if (items.length <= count) return items;
  const step = (items.length - 1) / (count - 1);
  return Array.from({ length: count }, (_, index) => items[Math.round(index * step)] as T);
}
