import { closure } from "../../support/collections.js";
import { namesIn, onlyReads, subjectsOf } from "./statements.js";

interface Step {
  text: string;
  subjects: string[];
  names: string[];
}

/** Of the statements that change one thing, such as the rows of a table, later ones are left out past this size. */
const MOST_BYTES_FOR_A_SUBJECT = 1500;
/** Of the statements without a subject, only the latest are kept. */
const MOST_SETTINGS = 6;

/** The statements of one file that have passed so far, and that later ones may need. */
export class Setup {
  private steps: Step[] = [];

  add(text: string): void {
    if (onlyReads(text)) return;
    const subjects = subjectsOf(text);
    const rivals = this.steps.filter((step) => step.subjects.join() === subjects.join());
    if (subjects.length === 0 && rivals.length === MOST_SETTINGS)
      this.steps = this.steps.filter((step) => step !== rivals[0]);
    const rivalBytes = rivals.reduce((total, step) => total + step.text.length, 0);
    if (subjects.length === 0 || rivalBytes <= MOST_BYTES_FOR_A_SUBJECT)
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
