import { closure, sum } from "../../support/collections.js";
import { namesIn, onlyReads, subjectsOf } from "./statements.js";

interface Step {
  text: string;
  subjects: string[];
  names: string[];
}

/** Once the statements that change one thing, such as the rows of a table, have this size, later ones are left out. */
const MOST_BYTES_FOR_A_SUBJECT = 1500;
/** A statement without a subject is a setting. Only this many of the latest settings are kept. */
const MOST_SETTINGS = 6;

/** The statements of one file that have passed so far, and that later ones may need. */
export class Setup {
  private steps: Step[] = [];

  add(text: string): void {
    if (onlyReads(text)) return;
    const subjects = subjectsOf(text);
    const isSetting = subjects.length === 0;
    const alike = this.steps.filter((step) => step.subjects.join() === subjects.join());
    if (isSetting && alike.length === MOST_SETTINGS) this.steps = this.steps.filter((step) => step !== alike[0]);
    const alikeBytes = sum(alike.map((step) => step.text.length));
    if (!isSetting && alikeBytes > MOST_BYTES_FOR_A_SUBJECT) return;
    this.steps.push({ text, subjects, names: [...new Set(namesIn(text))] });
  }

  remove(text: string): void {
    const index = this.steps.findIndex((step) => step.text === text);
    this.steps = this.steps.filter((_, at) => at !== index);
  }

  /** Forgets all about what `text` defines, for a file that starts afresh. */
  forget(text: string): void {
    const subjects = new Set(subjectsOf(text));
    this.steps = this.steps.filter((step) => !step.subjects.some((subject) => subjects.has(subject)));
  }

  /** In their order: the settings, what defines or changes a name in `statements`, and what that needs in turn. */
  neededBy(statements: string[]): string[] {
    const bySubject = new Map<string, string[]>();
    for (const { subjects, names } of this.steps)
      for (const subject of subjects) bySubject.set(subject, [...(bySubject.get(subject) ?? []), ...names]);
    const needed = closure(statements.flatMap(namesIn), (name) => bySubject.get(name) ?? []);
    return this.steps
      .filter(({ subjects }) => subjects.length === 0 || subjects.some((subject) => needed.has(subject)))
      .map(({ text }) => text);
  }
}
