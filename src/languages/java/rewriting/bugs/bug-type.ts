import type { BugType, Site } from "../../../../rewriting/contract.js";
import {
  contains,
  enclosing,
  FUNCTION_KINDS,
  findKinds,
  type Node,
  parseJava,
  type Splice,
  spliced,
} from "../syntax.js";

export interface Source {
  text: string;
  root: Node;
}

/** One way to get one piece of code wrong. */
export interface Slip {
  form: string;
  /** A node in the function that has the bug, or that function. No other slip of this form starts where it does. */
  at: Node;
  /** The seed picks one variant, whose splices turn the clean file into a dual. */
  variants: Splice[][];
}

export function bugType(name: string, slips: (source: Source) => Slip[]): BugType {
  return {
    name,
    sites(text: string): Site[] {
      const { source, errors } = read(text);
      const sites = slips(source).flatMap((slip) => siteOf(text, slip, errors) ?? []);
      return [...new Map(sites.map((site) => [site.key, site])).values()];
    },
  };
}

let last: { source: Source; errors: Node[] } | undefined;

/** Every type asks about the same file in turn. */
function read(text: string): { source: Source; errors: Node[] } {
  if (last?.source.text !== text) {
    const root = parseJava(text);
    last = { source: { text, root }, errors: findKinds(root, "ERROR") };
  }
  return last;
}

function siteOf(text: string, { form, at, variants }: Slip, errors: Node[]): Site | undefined {
  const owner = FUNCTION_KINDS.includes(String(at.kind())) ? at : enclosing(at, ...FUNCTION_KINDS);
  const [first, ...others] = variants;
  if (!owner || !first || errors.some((error) => contains(owner, error) || contains(error, owner))) return undefined;
  const { start, end } = owner.range();
  const { line, column } = at.range().start;
  return {
    function: { first: start.line + 1, last: end.line + 1 },
    key: `${form}@${line + 1}:${column + 1}`,
    inject: (random) => spliced(text, random.pick([first, ...others])),
  };
}
