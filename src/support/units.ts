export const KiB = 1024;
export const MiB = 1024 * KiB;
export const GiB = 1024 * MiB;

/** The unit of a file's `blocks`, and of a POSIX shell's `ulimit -f`. */
export const BLOCK_BYTES = 512;

const MINUTE = 60;
const HOUR = 60 * MINUTE;
export const DAY_SECONDS = 24 * HOUR;

const SECONDS: Record<string, number> = { "": 1, ms: 0.001, s: 1, m: MINUTE, h: HOUR, d: DAY_SECONDS };
const BYTES: Record<string, number> = { b: 1, kb: KiB, kib: KiB, mb: MiB, mib: MiB, gb: GiB, gib: GiB };

function parseQuantity(text: string, units: Record<string, number>): number | undefined {
  const [, amount, unit = ""] = /^\s*(\d+(?:\.\d+)?)\s*([a-z]*)\s*$/.exec(text.toLowerCase()) ?? [];
  if (amount === undefined || !Object.hasOwn(units, unit)) return undefined;
  const value = Number(amount) * (units[unit] ?? 0);
  return value > 0 ? value : undefined;
}

/** "90", "90s", "500ms", "30m", "24h" or "2d", in seconds. Undefined for zero, and for any other text. */
export function parseDuration(text: string): number | undefined {
  return parseQuantity(text, SECONDS);
}

/** "512KB", "100MB" or "2GB", in bytes. As in libFuzzer, the units are powers of 1,024. Undefined for zero, or with no unit. */
export function parseSize(text: string): number | undefined {
  const bytes = parseQuantity(text, BYTES);
  return bytes && Math.ceil(bytes);
}

const trimmed = (value: number): string => String(Number(value.toFixed(value < 1 ? 3 : 1)));

export function formatDuration(seconds: number): string {
  if (seconds < 2 * MINUTE) return `${trimmed(seconds)} s`;
  if (seconds < 2 * HOUR) return `${trimmed(seconds / MINUTE)} min`;
  return `${trimmed(seconds / HOUR)} h`;
}

export function formatDollars(dollars: number): string {
  const places = dollars > 0 && dollars < 0.1 ? 4 : 2;
  return `$${dollars.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: places })}`;
}

export function formatSize(bytes: number): string {
  if (bytes < KiB) return `${bytes} bytes`;
  if (bytes < MiB) return `${trimmed(bytes / KiB)} KB`;
  if (bytes < GiB) return `${trimmed(bytes / MiB)} MB`;
  return `${trimmed(bytes / GiB)} GB`;
}
