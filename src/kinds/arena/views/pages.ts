import { posix } from "node:path";
import type { Target } from "../../../core/target.js";
import type { Ledger } from "../../../execution/coverage/ledger.js";
import type { SourceFunction } from "../../../execution/coverage/program-map.js";
import { groupBy, sum } from "../../../support/collections.js";
import { plural } from "../../../support/text.js";
import { inView } from "../../../targets/source-view.js";
import { asUtf8, textAt } from "../../source-text.js";
import { WORKSPACE } from "../../workspace.js";
import type { Outline } from "./outline.js";
import { Frontier, type Uncovered } from "./uncovered.js";

export const PAGE = { rows: 50, lines: 300 };
const LONGEST = { condition: 100, line: 300 };
const MOST_NOTES_FOR_A_LINE = 10;
/** The widths of the two columns before a line of annotated source. */
const WIDTH = { number: 6, count: 8 };

const cut = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length)}...` : text);

/** An agent named something that is not there. */
export class NoSuchPlace extends Error {}

/** What an agent reads of its coverage. */
export class Pages {
  private readonly frontier: Frontier;

  constructor(
    private readonly target: Target,
    private readonly ledger: Ledger,
    private readonly outline: Outline,
  ) {
    this.frontier = new Frontier(ledger, outline);
  }

  /** Functions, those with the most uncovered lines first. */
  functions(file: string | undefined, page: number): string {
    const rows = this.chosen(file)
      .map((source) => {
        const isEntered = this.ledger.anyAboveZero(source.entries);
        const all = this.outline.bodies.get(source)?.lines ?? 0;
        const left = isEntered ? sum([...this.ledger.lines(source).values()].map((count) => Number(count === 0))) : all;
        return { source, isEntered, all, left };
      })
      .filter(({ left }) => left > 0)
      .sort((a, b) => b.left - a.left);
    return paged(rows, page, "function", "with uncovered lines", ({ source: { site }, isEntered, all, left }) => {
      const state = isEntered ? `${left} of ${plural(all, "line")} uncovered` : `never entered, ${plural(all, "line")}`;
      return `${inView(this.target, site.file)}:${site.line} ${site.name}: ${state}`;
    });
  }

  uncovered(file: string | undefined, name: string | undefined, page: number): string {
    const functions = this.chosen(file).filter(({ site }) => name === undefined || site.name === name);
    if (functions.length === 0) throw new NoSuchPlace(`No function there is named ${name}.`);
    return paged(this.frontier.ranked(functions), page, "direction", "that no input takes", (row) => {
      const [place = row.branch.site] = row.branch.site.expansions;
      const behind = row.behind === null ? "not reached" : `${plural(row.behind, "line")} behind`;
      const where = `${inView(this.target, place.file)}:${place.line}:${place.column}`;
      return `${where} ${row.source.site.name}: ${this.wording(row)} (${behind})`;
    });
  }

  annotated(path: string, from: number, to = from + PAGE.lines - 1): string {
    const file = this.fileNamed(path);
    const text = this.outline.texts.get(file) ?? [];
    const last = Math.min(to, from + PAGE.lines - 1, text.length);
    if (last < from) throw new NoSuchPlace(`There are no such lines. The file has ${plural(text.length, "line")}.`);
    const functions = this.chosen(path).filter(
      ({ site, instantiations }) =>
        site.line <= last && instantiations.some(({ regions }) => regions.some(({ endLine }) => endLine >= from)),
    );
    const counts = new Map<number, number>();
    for (const source of functions) {
      for (const [line, count] of this.ledger.lines(source)) counts.set(line, (counts.get(line) ?? 0) + count);
    }
    const reached = this.frontier.ranked(functions).filter(({ behind }) => behind !== null);
    const notes = groupBy(reached, ({ branch: { site } }) => (site.expansions[0] ?? site).line);
    const lines = text.slice(from - 1, last).flatMap((code, index) => {
      const line = from + index;
      const number = String(line).padStart(WIDTH.number);
      const count = String(counts.get(line) ?? "").padStart(WIDTH.count);
      const indent = " ".repeat(WIDTH.number + 1 + WIDTH.count);
      const uncovered = (notes.get(line) ?? []).slice(0, MOST_NOTES_FOR_A_LINE);
      return [
        `${number}|${count}|${cut(asUtf8(code), LONGEST.line)}`,
        ...uncovered.map((row) => `${indent}^ ${this.wording(row)}`),
      ];
    });
    return [`${inView(this.target, file)}, lines ${from} to ${last} of ${text.length}`, ...lines].join("\n");
  }

  private wording({ branch: { site, type }, direction }: Uncovered): string {
    const text = textAt(this.outline.texts.get(site.file) ?? [], site).replace(/\s+/g, " ");
    const macro = site.expansions.length > 0 ? ` in the macro at ${inView(this.target, site.file)}:${site.line}` : "";
    const never = {
      condition: `is never ${direction}`,
      case: direction ? "is never jumped to" : "is always jumped to",
      "implicit-default": direction ? "always matches a case" : "never matches a case",
    };
    return `\`${cut(text, LONGEST.condition)}\`${macro} ${never[type]}`;
  }

  private chosen(path: string | undefined): SourceFunction[] {
    const { functionsByFile } = this.outline;
    return path === undefined
      ? [...functionsByFile.values()].flat()
      : (functionsByFile.get(this.fileNamed(path)) ?? []);
  }

  /** Takes a path in the workspace, or any end of one that is not ambiguous. */
  private fileNamed(path: string): string {
    const wanted = posix.relative(WORKSPACE, posix.resolve(WORKSPACE, path));
    const files = [...this.outline.texts.keys()];
    const exact = files.filter((file) => inView(this.target, file) === wanted);
    const found = exact.length > 0 ? exact : files.filter((file) => inView(this.target, file).endsWith(`/${wanted}`));
    const [file] = found;
    if (file === undefined) throw new NoSuchPlace(`No code of the program comes from a file named ${path}.`);
    if (found.length === 1) return file;
    throw new NoSuchPlace(`${path} could be ${found.map((other) => inView(this.target, other)).join(" or ")}.`);
  }
}

function paged<T>(rows: T[], page: number, noun: string, which: string, show: (row: T) => string): string {
  const pages = Math.max(1, Math.ceil(rows.length / PAGE.rows));
  const shown = rows.slice((page - 1) * PAGE.rows, page * PAGE.rows).map(show);
  return [`${plural(rows.length, noun)} ${which}. Page ${page} of ${pages}.`, ...shown].join("\n");
}
