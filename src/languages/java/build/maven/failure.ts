const MAX_LINES = 25;
const MAX_LINE_LENGTH = 600;

/** Maven starts each message with its level. The lines after it, up to the next level, belong to the same message. */
const LEVEL = /^\[(INFO|WARN|WARNING|ERROR|FATAL|DEBUG)\] ?/;
/** Lines that say nothing about why a build failed. */
const BOILERPLATE =
  /^\s*(-*$|Picked up |WARNING: |Download(ing|ed)|-> \[Help|To see the full|Re-run Maven|For more information|\[Help \d|After correcting|mvn <|Total time|Finished at|COMPILATION ERROR|at [\w.$/]+\()/;
/** javac and the JVM print their own crashes with no level. */
const CRASH = /^(Exception in thread|The system is out of resources|Error:|(\w+\.)+\w*(Error|Exception)\b)/;
/** Some versions of the compiler plugin repeat javac's warnings among its errors. */
const COMPILER_WARNING = /^(\S.*:\[[\d,]+\] (warning|\[[a-z-]+\])|warning: |Note: )/;
const FAILED_GOAL = /^Failed to execute goal/;

const cut = (line: string): string => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}...` : line);

/** The lines that tell something, each once. Warnings count only where the build has made errors of them. */
export function tellingLines(lines: string[]): string[] {
  const failsOnWarnings = lines.some((line) => line.includes("-Werror"));
  const telling = lines.filter((line) => !BOILERPLATE.test(line) && (failsOnWarnings || !COMPILER_WARNING.test(line)));
  return [...new Set(telling.map((line) => cut(line.replace(/ -> \[Help \d+\]$/, "").trimEnd())))];
}

function errorLines(log: string): string[] {
  const errors: string[] = [];
  let level = "";
  for (const line of log.split(/\r?\n/)) {
    level = LEVEL.exec(line)?.[1] ?? level;
    if (level === "ERROR" || level === "FATAL" || CRASH.test(line)) errors.push(line.replace(LEVEL, ""));
  }
  return errors;
}

/** Why a build failed, from Maven's log. Later errors often follow from earlier ones, so the first are shown. */
export function whyFailed(log: string): string {
  const errors = tellingLines(errorLines(log));
  if (errors.length === 0) return tellingLines(log.split(/\r?\n/)).slice(-MAX_LINES).join("\n");
  const hidden = errors.slice(MAX_LINES);
  if (hidden.length === 0) return errors.join("\n");
  const goal = hidden.filter((line) => FAILED_GOAL.test(line)).slice(0, 1);
  return [...errors.slice(0, MAX_LINES), "...", ...goal].join("\n");
}
