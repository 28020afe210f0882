// The files of a Go package share their top-level names. This finds what a name means, in whichever file it is declared.

import { wordsIn } from "../../../rewriting/text/lines.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { parse } from "../../../rewriting/tree/parse.js";
import { GO_GRAMMAR } from "./grammar.js";

/** What one file declares at its top level. */
interface Declarations {
  packageName: string;
  /** The path of each import, by its name in the file. */
  imports: Map<string, string>;
  types: Map<string, Code>;
  /** A method is listed as `Type.name`. */
  functions: Map<string, Code>;
  /** The name of each variable and constant, where it is declared. */
  values: Map<string, Code>;
  /** The names of all methods and fields. */
  members: Set<string>;
  words: Set<string>;
}

/** The name of the type that a method belongs to, or "". */
export function receiverTypeName(fn: Code): string {
  return fn.field("receiver")?.all("type_identifier")[0]?.text ?? "";
}

/** The names that a `var`, a `const`, a parameter or a field declares. */
export function namesOfSpec(spec: Code): Code[] {
  return spec.parts.filter((part) => part.is("identifier", "field_identifier") && !part.fills("value"));
}

/** The specs of a declaration, which may have several in parentheses. */
export function specsOf(declaration: Code): Code[] {
  return declaration.parts.flatMap((part) => (part.type.endsWith("_list") ? part.parts : [part]));
}

/** By custom a package has the name of its folder, without a version or a `go-`. */
function usualName(path: string): string {
  return path.replace(/[/.]v\d+$/, "").replace(/^.*\/(go-)?/, "");
}

function record(found: Declarations, declaration: Code): void {
  if (declaration.is("Function")) {
    const owner = receiverTypeName(declaration);
    found.functions.set(owner ? `${owner}.${declaration.name}` : declaration.name, declaration);
    if (owner) found.members.add(declaration.name);
    return;
  }
  for (const spec of specsOf(declaration)) {
    if (declaration.is("Import")) {
      const path = spec.field("path")?.text.slice(1, -1) ?? "";
      found.imports.set(spec.name || usualName(path), path);
    } else if (declaration.is("type_declaration")) {
      found.types.set(spec.name, spec);
      for (const member of spec.all("field_identifier")) found.members.add(member.text);
    } else if (declaration.is("Declaration")) {
      for (const name of namesOfSpec(spec)) found.values.set(name.text, name);
    }
  }
}

function readDeclarations(root: Code): Declarations {
  const found: Declarations = {
    packageName: root.part("package_clause")?.parts[0]?.text ?? "",
    imports: new Map(),
    types: new Map(),
    functions: new Map(),
    values: new Map(),
    members: new Set(),
    words: wordsIn(root.source),
  };
  for (const declaration of root.parts) record(found, declaration);
  return found;
}

/** A package as one of its files sees it. */
export class GoPackage {
  private knownOwn: Declarations | undefined;

  constructor(
    private readonly root: Code,
    private readonly neighbours: Neighbours,
  ) {}

  private get own(): Declarations {
    this.knownOwn ??= readDeclarations(this.root);
    return this.knownOwn;
  }

  /** A folder may also have tests that are a package of their own. */
  private get others(): Declarations[] {
    return this.neighbours().filter(({ packageName }) => packageName === this.own.packageName);
  }

  /** Undefined also for a name that several other files declare, since build tags then choose between them. */
  find(table: "types" | "functions" | "values", name: string): Code | undefined {
    const own = this.own[table].get(name);
    if (own) return own;
    const found = this.others.flatMap((file) => file[table].get(name) ?? []);
    return found.length === 1 ? found[0] : undefined;
  }

  importPath(name: string): string | undefined {
    return this.own.imports.get(name);
  }

  /** Whether a new top-level name would clash with one of the package's, or a new local would hide one. */
  declares(name: string): boolean {
    const has = ({ imports, types, functions, values }: Declarations): boolean =>
      [imports, types, functions, values].some((table) => table.has(name));
    return [this.own, ...this.others].some(has);
  }

  hasMember(name: string): boolean {
    return [this.own, ...this.others].some(({ members }) => members.has(name));
  }

  isMentionedElsewhere(name: string): boolean {
    return this.others.some(({ words }) => words.has(name));
  }
}

/** The other files of a folder, which are parsed when they are first needed. */
export type Neighbours = () => Declarations[];

export const NO_NEIGHBOURS: Neighbours = () => [];

/** The files of a folder are each other's neighbours in turn, so the last folder's stay parsed. */
let lastFolder = new Map<string, Declarations>();

export function neighboursOf(texts: string[]): Neighbours {
  let known: Declarations[] | undefined;
  return () => {
    if (known) return known;
    const read = (text: string): Declarations => lastFolder.get(text) ?? readDeclarations(parse(GO_GRAMMAR, text));
    lastFolder = new Map(texts.map((text) => [text, read(text)]));
    known = [...lastFolder.values()];
    return known;
  };
}

const packages = new WeakMap<Code, GoPackage>();

export function parseInPackage(text: string, neighbours: Neighbours): Code {
  const root = parse(GO_GRAMMAR, text);
  packages.set(root, new GoPackage(root, neighbours));
  return root;
}

/** Code in a neighbour sees only its own file. */
export function packageOf({ root }: Code): GoPackage {
  const known = packages.get(root) ?? new GoPackage(root, NO_NEIGHBOURS);
  packages.set(root, known);
  return known;
}
