import { type Command, Option } from "commander";
import type { ExportFormat } from "../../report/export.js";
import type { ReportOptions } from "../../report/request.js";
import { formatReport, warningLines } from "../../report/terminal.js";
import { UsageError } from "../../support/errors.js";
import { condition, listed, repeated } from "../option-values.js";
import { perform } from "../perform.js";

interface Options extends Omit<ReportOptions, "suites"> {
  format: "text" | "json" | ExportFormat;
  table?: string[];
  suite?: string[];
  html?: string;
  answers?: boolean;
}

export const movedSuites = (): Option =>
  new Option("--suite <dir>", "where a run's suite is, if it has moved; can be repeated").argParser(repeated);

export function addReport(program: Command): void {
  program
    .command("report")
    .description("print the leaderboard and the analyses, or write them as one web page")
    .argument("<runs...>")
    .addOption(new Option("--format <format>").choices(["text", "json", "csv", "markdown", "latex"]).default("text"))
    .option("--table <ids>", "such as all, comparisons, score-by-tokens, to-solve, cost or by-program", listed)
    .option("--where <field=value>", "only these trials, such as program=lua; can be repeated", condition)
    .addOption(new Option("--intervals <over>", "what intervals take as a sample").choices(["programs", "tasks"]))
    .option("--html <file>", "also write the viewer as one file that works offline")
    .option("--answers", "put transcripts, submissions and evidence into that file")
    .addOption(movedSuites())
    .action((runs: string[], { format, table, suite, html, answers, ...rest }: Options, command: Command) =>
      perform(command, async (branchmark) => {
        if (answers && html === undefined) throw new UsageError("--answers needs --html.");
        const options = { ...rest, suites: suite };
        const report = await (html === undefined
          ? branchmark.report(runs, options)
          : branchmark.reportHtml(runs, html, { ...options, answers }));
        if (html !== undefined) console.error(`Wrote ${html}, ${answers ? "with" : "without"} the answers.`);
        if (format === "text") return { json: report, text: formatReport(report, table) };
        if (format === "json") return { json: report, text: JSON.stringify(report, null, 2) };
        const { exportReport } = await import("../../report/export.js");
        const text = exportReport(report, format, table);
        // Output in these formats usually goes to a file, where nobody would see the warnings.
        if (report.warnings.length > 0) console.error(warningLines(report.warnings));
        return { json: report, text };
      }),
    );
}
