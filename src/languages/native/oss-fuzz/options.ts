// Reads a harness's `.options` file, and says what each option means for its target.
import type { CrashSettings } from "../../../core/faults.js";
import type { SkippedStep } from "../../../core/language.js";
import { BranchmarkError } from "../../../support/errors.js";
import { decodeText } from "../../../support/text.js";
import { GiB, KiB, MiB } from "../../../support/units.js";
import type { NativeDefinition } from "../definition.js";

export const MAX_OPTIONS_BYTES = 64 * KiB;

export interface Option {
  line: number;
  section: string;
  name: string;
  value: string;
}

export interface AppliedOptions {
  fields: Pick<NativeDefinition, "maxLength" | "sanitizerOptions" | "crash">;
  /** Its value is the name of a file in `$OUT`. */
  dictionary?: Option;
  notFollowed: Omit<SkippedStep, "file">[];
}

const MOST_SECONDS = 600;
const MEMORY_BYTES = { least: 16 * MiB, most: 64 * GiB };
/** Where libFuzzer would have no limit, this one only protects the machine. */
const UNLIMITED_BYTES = 8 * GiB;

const NUMBERS = ["max_len", "timeout", "rss_limit_mb", "detect_leaks"];

/** libFuzzer's options that change how it searches or what it prints, and never what an input does. */
const SEARCH_ONLY =
  /^(close_fd_mask|len_control|use_\w+|cross_over\w*|mutate_depth|reduce_\w+|shrink|shuffle|prefer_small|entropic\w*|keep_seed|seed|verbosity|print_\w+|report_slow_units|max_total_time|jobs|workers|fork|reload)$/;

/** The sanitizers' options that decide what a fault is, and leave the form of its report alone. */
const CHECKS = new Set(
  `allocator_may_return_null max_allocation_size_mb alloc_dealloc_mismatch new_delete_type_mismatch
  detect_stack_use_after_return detect_container_overflow detect_odr_violation check_initialization_order
  strict_init_order strict_memcmp strict_string_checks check_malloc_usable_size check_printf poison_in_dtor
  redzone max_redzone quarantine_size_mb malloc_fill_byte max_malloc_fill_size`.split(/\s+/),
);

const SANITIZER_OF_SECTION = new Map([
  ["asan", "address"],
  ["msan", "memory"],
  ["ubsan", "undefined"],
]);

/** The format is that of Python's `configparser`. */
export function parseOptions(bytes: Uint8Array, origin: string): Option[] {
  const options: Option[] = [];
  let section: string | undefined;
  for (const [index, whole] of decodeText(bytes).split("\n").entries()) {
    const line = index + 1;
    const fail = (problem: string): Error => new BranchmarkError(`${origin}, line ${line}: ${problem}.`);
    const text = whole.replace(/(^|\s)[#;].*/, "").trim();
    if (text === "") continue;
    const [, header] = /^\[(.+)\]$/.exec(text) ?? [];
    if (header) {
      section = header.trim().toLowerCase();
      continue;
    }
    const [, written, value = ""] = /^([\w.-]+)\s*[=:]\s*(.*)$/.exec(text) ?? [];
    if (!written) throw fail("expected `name = value` or `[section]`");
    if (!section) throw fail("expected a section such as [libfuzzer] before the first option");
    const name = written.toLowerCase();
    if (section === "libfuzzer" && NUMBERS.includes(name) && !/^\d{1,10}$/.test(value))
      throw fail(`${name} must be a whole number, not "${value}"`);
    if (
      SANITIZER_OF_SECTION.has(section) &&
      (CHECKS.has(name) || name === "detect_leaks") &&
      !/^(\d+|true|false)$/.test(value)
    )
      throw fail(`${name} must be a whole number, true or false, not "${value}"`);
    options.push({ line, section, name, value });
  }
  return options;
}

/** An option is about one harness, so it wins over `given`, the `crash` settings that all of them share. */
export function applyOptions(options: Option[], given: CrashSettings | undefined): AppliedOptions {
  const applied: AppliedOptions = { fields: {}, notFollowed: [] };
  const { fields } = applied;
  const sanitizers: string[] = given?.sanitizers ?? ["address", "undefined"];
  const setRule = (rule: Partial<CrashSettings>): void => {
    fields.crash = { fixes: [], ...given, ...fields.crash, ...rule };
  };
  const setLeaks = (value: string): void =>
    setRule({ leaks: !/^(0+|false)$/.test(value) && sanitizers.includes("address") });

  // Each of these returns whether the option is followed.
  const forLibFuzzer = (option: Option): boolean => {
    const { name, value } = option;
    const number = Number(value);
    if (name === "dict") applied.dictionary = option;
    else if (name === "max_len") fields.maxLength = number || undefined;
    else if (name === "detect_leaks") setLeaks(value);
    else if (name === "timeout") setRule(timeRule(number));
    else if (name === "rss_limit_mb") setRule(memoryRule(number * MiB));
    else return SEARCH_ONLY.test(name);
    return true;
  };
  const forSanitizer = ({ name, value }: Option): boolean => {
    if (name === "detect_leaks") setLeaks(value);
    else if (CHECKS.has(name)) fields.sanitizerOptions = [...(fields.sanitizerOptions ?? []), `${name}=${value}`];
    else return false;
    return true;
  };
  const follow = (option: Option): boolean => {
    if (option.section === "libfuzzer") return forLibFuzzer(option);
    const sanitizer = SANITIZER_OF_SECTION.get(option.section);
    if (!sanitizer) return false;
    // The options of a sanitizer that the target is not built with change nothing.
    return !sanitizers.includes(sanitizer) || forSanitizer(option);
  };

  for (const option of options) {
    if (follow(option)) continue;
    const { line, section, name, value } = option;
    const reason = "has no counterpart here, so a verdict may differ from OSS-Fuzz's";
    applied.notFollowed.push({ line, step: `[${section}] ${name} = ${value}`, reason });
  }
  return applied;
}

/** Where libFuzzer would wait for longer than Branchmark can, running out of time is no crash. 0 means no limit. */
function timeRule(seconds: number): Partial<CrashSettings> {
  if (seconds === 0 || seconds > MOST_SECONDS) return { cpuSeconds: MOST_SECONDS, timeouts: false };
  return { cpuSeconds: seconds };
}

/** The same holds for memory. */
function memoryRule(bytes: number): Partial<CrashSettings> {
  if (bytes === 0 || bytes > MEMORY_BYTES.most) return { memoryBytes: UNLIMITED_BYTES, outOfMemory: false };
  return { memoryBytes: Math.max(MEMORY_BYTES.least, bytes) };
}
