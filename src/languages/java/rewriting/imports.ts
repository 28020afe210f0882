import { inserting, type Splice } from "../../../rewriting/text/splices.js";
import { type Code, occurrencesOf } from "../../../rewriting/tree/code.js";

const importOf = (name: string): string => `import java.util.${name};`;

/** Whether a class of `java.util` can be used by its simple name. */
export function isImported(root: Code, name: string): boolean {
  return root.parts.some(({ text }) => text === importOf(name) || text === importOf("*"));
}

/** Whether the file means something else by this name. */
function isTaken(root: Code, name: string): boolean {
  if (root.parts.some(({ text }) => text === importOf(name))) return false;
  const importsOther = root.parts.some((part) => part.is("Import") && part.text.endsWith(`.${name};`));
  const declaresOwn = new RegExp(`\\b(class|interface|enum|record) ${name}\\b`).test(root.source);
  // A name that is used without an import is a class of the file's own package.
  const usesUnqualified = occurrencesOf(root, name).some(({ start }) => root.source[start - 1] !== ".");
  return importsOther || declaresOwn || (usesUnqualified && !isImported(root, name));
}

/** Adds lines to a file that imports nothing from the JDK yet. */
function firstImports(root: Code, lines: string): Splice {
  const imports = root.parts.filter((part) => part.is("Import"));
  const firstPlain = imports.find((part) => !part.hasToken("static"));
  if (firstPlain) return inserting(firstPlain.start, `${lines}\n\n`);
  const above = imports.at(-1) ?? root.part("package_declaration");
  return above ? inserting(above.end, `\n\n${lines}`) : inserting(0, `${lines}\n\n`);
}

/** Makes classes of `java.util` usable by their simple names. Undefined if the file means something else by one. */
export function importing(root: Code, names: string[]): Splice[] | undefined {
  if (names.some((name) => isTaken(root, name))) return undefined;
  const lines = names
    .filter((name) => !isImported(root, name))
    .sort()
    .map(importOf);
  if (lines.length === 0) return [];
  const standard = root.parts.filter(({ text }) => text.startsWith("import java."));
  const [first] = standard;
  if (!first) return [firstImports(root, lines.join("\n"))];
  return lines.map((line) => {
    const before = standard.findLast(({ text }) => text < line);
    return before ? inserting(before.end, `\n${line}`) : inserting(first.start, `${line}\n`);
  });
}
