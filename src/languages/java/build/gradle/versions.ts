/** The init scripts in `runtime/gradle` need this version. */
const OLDEST_GRADLE = "6.8";

/** For each JDK, the first Gradle that runs on it. */
const FIRST_FOR_JDK: [number, string][] = [
  [16, "7.0"],
  [17, "7.3"],
  [18, "7.5"],
  [19, "7.6"],
  [20, "8.3"],
  [21, "8.5"],
  [22, "8.8"],
  [23, "8.10"],
  [24, "8.14"],
  [25, "9.1"],
  [26, "9.4"],
];
const FIRST_THAT_NEEDS_17 = 9;

export const compareVersions = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

export const majorOf = (version: string): number => Number.parseInt(version, 10);

export function firstGradleFor(jdk: number): string {
  return FIRST_FOR_JDK.findLast(([feature]) => feature <= jdk)?.[1] ?? OLDEST_GRADLE;
}

export function runsOn(version: string, jdk: number): boolean {
  if (majorOf(version) >= FIRST_THAT_NEEDS_17 && jdk < 17) return false;
  return compareVersions(version, firstGradleFor(jdk)) >= 0;
}
