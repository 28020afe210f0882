import type { Splice } from "../syntax.js";
import { inserting } from "./code.js";
import type { Draft } from "./draft.js";

/** Makes classes of `java.util` usable by their simple names. Undefined if the file means something else by one. */
export function importing(draft: Draft, names: string[]): Splice[] | undefined {
  const imports = draft.root.parts.filter((part) => part.is("import_declaration"));
  const isImported = (name: string): boolean => imports.some(({ text }) => text === `import java.util.${name};`);
  const isTaken = (name: string): boolean =>
    imports.some(({ text }) => text.endsWith(`.${name};`)) ||
    new RegExp(`\\b(class|interface|enum|record) ${name}\\b`).test(draft.text);
  const missing = names.filter((name) => !isImported(name)).sort();
  if (missing.some(isTaken)) return undefined;
  if (isImported("*")) return [];
  if (missing.some((name) => new RegExp(`^(?!\\s*[/*]).*(?<![.\\w])${name}\\b`, "m").test(draft.text)))
    return undefined;

  const lines = missing.map((name) => `import java.util.${name};`);
  if (lines.length === 0) return [];
  const plain = imports.filter(({ text }) => !text.startsWith("import static"));
  const standard = plain.filter(({ text }) => text.startsWith("import java."));
  const [first] = standard;
  if (!first) {
    const above = draft.root.part("package_declaration");
    const block = lines.join("\n");
    if (plain[0]) return [inserting(plain[0].start, `${block}\n\n`)];
    return [above ? inserting((imports.at(-1) ?? above).end, `\n\n${block}`) : inserting(0, `${block}\n\n`)];
  }
  // Of two insertions at one place, the later in the list ends up first.
  return lines.toReversed().map((line) => {
    const before = standard.findLast(({ text }) => text < line);
    return before ? inserting(before.end, `\n${line}`) : inserting(first.start, `${line}\n`);
  });
}
