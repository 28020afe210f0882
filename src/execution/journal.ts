/** The functions that a run's processes and threads entered, from the lines that they sent back. */
export function enteredIn(lines: string[]): number[] {
  return lines.flatMap((line) => /^entered (\d{1,9})$/.exec(line)?.[1] ?? []).map(Number);
}
