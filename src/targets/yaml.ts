import { isAlias, isNode, isScalar, LineCounter, type Node, parseDocument, visit } from "yaml";
import { messageOf } from "../support/errors.js";
import { firstLineThatIsNotText } from "../support/not-text.js";
import { MAX_NESTING, nestsDeeperThan } from "../support/stored.js";
import { decodeText } from "../support/text.js";

const MAX_ALIASES = 20;

const TOO_DEEP = `it nests more than ${MAX_NESTING} levels deep`;
const QUOTE = "If this is text, put it in quotes.";
/** These replace the library's messages, by its error code. */
const CLEARER_MESSAGES: Record<string, string> = {
  MULTIPLE_DOCS: "a second document starts here, and the file must hold only one",
  MULTILINE_IMPLICIT_KEY: "expected `field: value`, with a plain space after the colon",
};
const NEEDS_QUOTES = ["BAD_SCALAR_START", "BLOCK_AS_IMPLICIT_KEY"];

/** Reads YAML that a person wrote. Every scalar is text, so `1.10` or a hash of digits stays as written. */
export function parseYaml(bytes: Uint8Array, fail: (problem: string) => Error): unknown {
  const badLine = firstLineThatIsNotText(bytes);
  if (badLine) throw fail(`line ${badLine}: this is not UTF-8 text. Save the file as UTF-8.`);
  const lineCounter = new LineCounter();
  const errorAt = (offset: number, problem: string): Error =>
    new Error(`line ${lineCounter.linePos(offset).line}: ${problem}`);
  let value: unknown;
  try {
    const document = parseDocument(decodeText(bytes), {
      schema: "failsafe",
      customTags: ["null"],
      lineCounter,
      prettyErrors: false,
      // The library's own check takes quadratic time.
      uniqueKeys: false,
    });
    const [error] = document.errors;
    if (error?.code === "RESOURCE_EXHAUSTION") throw new RangeError();
    if (error) {
      const problem = CLEARER_MESSAGES[error.code] ?? error.message;
      throw errorAt(error.pos[0], NEEDS_QUOTES.includes(error.code) ? `${problem}. ${QUOTE}` : problem);
    }
    checkNodes(document.contents, (node, problem) => errorAt(node.range?.[0] ?? 0, problem));
    // A field with no value is a field left out.
    value = document.toJS({ reviver: (key, part) => (part === null && key !== "" ? undefined : part) });
  } catch (error) {
    throw fail(error instanceof RangeError ? TOO_DEEP : messageOf(error));
  }
  if (nestsDeeperThan(value, MAX_NESTING)) throw fail(TOO_DEEP);
  return value;
}

/** Refuses YAML that the library would drop silently, and aliases that would grow without bound when expanded. */
function checkNodes(root: Node | null, fail: (node: Node, problem: string) => Error): void {
  const anchors = new Set<string>();
  let aliases = 0;
  visit(root, {
    Node(_, node, ancestors) {
      if (node.tag && node.tag !== "tag:yaml.org,2002:str") throw fail(node, `"!" starts a YAML tag. ${QUOTE}`);
      if (node.anchor) anchors.add(node.anchor);
      if (isScalar(node) && String(node.value).includes("\0"))
        throw fail(node, "\\0 in double quotes is a NUL character. Use single quotes.");
      if (!isAlias(node)) return;
      if (!anchors.has(node.source)) throw fail(node, `*${node.source} is an alias with no anchor. ${QUOTE}`);
      aliases++;
      if (aliases > MAX_ALIASES) throw fail(node, `the file has more than ${MAX_ALIASES} aliases`);
      // The library's own limit counts scalars, so aliases of empty lists multiply past it.
      if (ancestors.some((ancestor) => isNode(ancestor) && ancestor.anchor))
        throw fail(node, "a value with an anchor must not hold an alias");
    },
  });
  visit(root, {
    Map(_, map) {
      const names = new Set<unknown>();
      for (const { key } of map.items) {
        if (!isScalar(key)) throw fail(isNode(key) ? key : map, `expected a field name. ${QUOTE}`);
        if (names.has(key.value)) throw fail(key, `${key.value} is given twice`);
        names.add(key.value);
      }
    },
  });
}
