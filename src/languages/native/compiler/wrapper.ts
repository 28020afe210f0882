import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { observeDirections } from "./directions.js";
import { recordFlow } from "./flow.js";

export interface WrapperSettings {
  /** The folder that holds the real clang. */
  llvm: string;
  /** Added after the caller's flags, so they win. */
  flags: string[];
  /** Arguments of the caller to swap for others. */
  replace: Record<string, string[]>;
  observeDirections: boolean;
  /** Added to the linker's arguments for each executable. */
  link: string[];
}

type Job = [string, ...string[]];

const MAX_PLAN_BYTES = 256 * 1024 * 1024;
/** The values of `-x` whose code is instrumented. */
const LANGUAGES = /^(c|c\+\+|(c\+\+-)?cpp-output)$/;

export const addedFlags = ({ flags }: WrapperSettings): string[] => [
  "--start-no-unused-arguments",
  ...flags,
  "-fno-lto",
  "-fuse-ld=lld",
  "--end-no-unused-arguments",
];

/**
 * Does what clang would do with `args`, with our changes. Clang's driver says which jobs the arguments mean (`-###`)
 * and we run those, so no form of command line needs parsing here.
 */
export function compile(name: string, args: string[], settings: WrapperSettings): number {
  const clang = join(settings.llvm, name);
  const own = args.flatMap((arg) => (Object.hasOwn(settings.replace, arg) ? (settings.replace[arg] ?? []) : [arg]));
  const end = own.includes("--") ? own.indexOf("--") : own.length;
  const all = own.toSpliced(end, 0, ...addedFlags(settings));
  if (process.env.CCACHE_DIR && own.includes("-c")) return run(["ccache", clang, ...all]);
  if (!settings.observeDirections && settings.link.length === 0) return run([clang, ...all]);

  const scratch = mkdtempSync("/tmp/compile-");
  try {
    const plan = spawnSync(clang, ["-###", ...all], {
      encoding: "utf8",
      env: { ...process.env, TMPDIR: scratch },
      maxBuffer: MAX_PLAN_BYTES,
    });
    const lines = plan.stderr.split("\n");
    const jobs = lines.filter((line) => line.startsWith(' "')).map(parseJob);
    if (plan.status !== 0 || jobs.length === 0 || own.includes("-###") || /^clang\S*: error: /m.test(plan.stderr)) {
      return run([clang, ...all]);
    }
    // libtool and CMake read the link line that -v prints.
    const shown = lines.filter((line) => own.includes("-v") || /^clang\S*: warning: /.test(line));
    if (shown.length > 0) console.error(shown.join("\n"));
    for (const job of jobs) {
      const status = runJob(job, settings, scratch);
      if (status !== 0) return status;
    }
    return 0;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function parseJob(line: string): Job {
  return [...line.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, word = ""]) => word.replace(/\\(.)/g, "$1")) as Job;
}

function run([program, ...args]: Job): number {
  const { status, error } = spawnSync(program, args, { stdio: "inherit" });
  if (error) console.error(`${program}: ${error.message}`);
  return status ?? 1;
}

function runJob(job: Job, settings: WrapperSettings, scratch: string): number {
  if (basename(job[0]).startsWith("ld")) {
    return run(job.includes("-shared") || job.includes("-r") ? job : [...job, ...settings.link]);
  }
  // A compile job ends in: -x LANGUAGE FILE
  const [language = "", file = ""] = job.slice(-2);
  const action = job.find((arg) => arg === "-emit-obj" || arg === "-S");
  if (!settings.observeDirections || job[1] !== "-cc1" || !action || !LANGUAGES.test(language)) return run(job);

  // A static function's counters are named after its file. With the bare file name, as clang has it, a/util.c and
  // b/util.c would share counters, and a branch in one would count as taken in the other.
  const output = job[job.indexOf("-o") + 1] ?? "";
  const identity = [
    resolve(file),
    output.startsWith(scratch) ? "" : resolve(output),
    ...job.filter((arg) => !arg.startsWith(scratch)),
  ];
  const unit = `unit.${createHash("sha256").update(identity.join("\0")).digest("hex").slice(0, 12)}`;

  // The job is run in two halves, from source to IR and from IR to code, and the IR is rewritten in between.
  const ir = join(scratch, `${basename(file)}.ll`);
  const front = withValues(job, { "-o": ir, "-main-file-name": unit }).map((arg) =>
    arg === action ? "-emit-llvm" : arg,
  );
  const status = run([...(front as Job), "-disable-llvm-passes"]);
  if (status !== 0) return status;
  // Latin-1 keeps every byte as it is.
  const observed = observeDirections(readFileSync(ir, "latin1"), unit);
  writeFileSync(ir, recordFlow(observed), "latin1");
  return run([...(job.slice(0, -2) as Job), "ir", ir]);
}

/** Gives each of these flags another value. A flag's value is the argument after it. */
function withValues(job: Job, values: Record<string, string>): string[] {
  const byFlag = new Map(Object.entries(values));
  return job.map((arg, index) => byFlag.get(job[index - 1] ?? "") ?? arg);
}
