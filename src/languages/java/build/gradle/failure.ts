const MAX_LINES = 30;
const MAX_LINE_LENGTH = 400;
/** Gradle's report of one failure has parts that are headed by a star. These two say what happened. */
const REPORT_PART = /^\* (?:Where|What went wrong):\n([\s\S]*?)(?=^\* [A-Z]|^=====|^BUILD FAILED|(?![\s\S]))/gm;
/** An error of javac with its line of code and its caret, or one of Kotlin's compiler. */
const COMPILER_ERROR = /^(?:(?:\S.*: )?error: .*(?:\n.*\n *\^)?(?:\n {2}(?:symbol|location):.*)*|e: .*)/gm;
const BOILERPLATE = /^(Picked up |To honour the JVM|Daemon will be stopped|> Task |\s*$)/;

/** Whether a download failed, and not because the repository lacks the file. */
export const isTransient = (output: string): boolean => /Could not (GET|HEAD|get resource|download) /.test(output);

/** The lines of Gradle's output that say why it failed. */
export function whatWentWrong(output: string): string {
  const report = [...output.matchAll(REPORT_PART)].map(([, text]) => text).join("");
  const errors = [...new Set(output.match(COMPILER_ERROR))].filter(
    (error) => !report.includes(error.split("\n")[0] ?? ""),
  );
  const linesOf = (text: string): string[] => text.split("\n").filter((line) => !BOILERPLATE.test(line));
  // With no report, Gradle itself did not start or was ended.
  if (!report) return linesOf(output).slice(-MAX_LINES).join("\n");
  const lines = [...linesOf(errors.join("\n")).slice(0, MAX_LINES / 2), ...linesOf(report)];
  return lines
    .slice(0, MAX_LINES)
    .map((line) => line.slice(0, MAX_LINE_LENGTH))
    .join("\n");
}
