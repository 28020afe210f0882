// Parses a Dockerfile into steps, whose words are still as they were written.
import { DockerfileParser, type Instruction, Keyword, PropertyInstruction } from "dockerfile-ast";
import { z } from "zod";
import { BranchmarkError } from "../../../support/errors.js";
import { firstLineThatIsNotText } from "../../../support/not-text.js";
import { decodeText } from "../../../support/text.js";

export interface Step {
  line: number;
  /** In capitals. */
  keyword: string;
  /** Options such as `--from=NAME`, by name. */
  flags: Map<string, string>;
  /** All that follows the options. It is one line, unless it has a here-document. */
  text: string;
  /** The words of a step in the form `["a", "b"]`. */
  list?: string[];
  /** For ENV and ARG. */
  variables: { name: string; value?: string }[];
}

const KEYWORDS: string[] = Object.values(Keyword);
const HERE_DOCUMENT = /<<-?["']?(\w+)["']?.*\n(.*\n)*\t*\1$/;

export function parseDockerfile(bytes: Uint8Array, path: string): Step[] {
  const errorAt = (line: number, problem: string): Error => new BranchmarkError(`${path}, line ${line}: ${problem}.`);
  const text = decodeText(bytes);
  // Docker reads bytes, so a comment in another encoding does no harm.
  if (text.includes("\0")) throw errorAt(firstLineThatIsNotText(bytes) ?? 1, "this is not UTF-8 text");
  const dockerfile = DockerfileParser.parse(text);
  const steps = dockerfile.getInstructions().map((instruction) => stepOf(instruction, dockerfile.getEscapeCharacter()));
  for (const { line, keyword, text } of steps) {
    if (!KEYWORDS.includes(keyword)) throw errorAt(line, `${keyword} is not an instruction`);
    if (text === "") throw errorAt(line, `${keyword} needs an argument`);
  }
  if (!steps.some(({ keyword }) => keyword === "FROM")) throw new BranchmarkError(`${path} has no FROM.`);
  return steps;
}

function stepOf(instruction: Instruction, escapeCharacter: string): Step {
  const whole = joined(instruction.getTextContent(), escapeCharacter);
  const [, options = "", text = ""] = /^\S+\s*((?:--\S+\s+)*)(.*)$/s.exec(whole.trim()) ?? [];
  const flags = new Map([...options.matchAll(/--([\w-]+)=?(\S*)/g)].map(([, name = "", value = ""]) => [name, value]));
  const properties = instruction instanceof PropertyInstruction ? instruction.getProperties() : [];
  return {
    line: instruction.getRange().start.line + 1,
    keyword: instruction.getKeyword(),
    flags,
    text,
    list: listIn(text),
    variables: properties.map((property) => ({
      name: property.getName(),
      value: property.getUnescapedValue() ?? undefined,
    })),
  };
}

/** The library's own joining keeps an indented comment, which would hide the rest of a command from the shell. */
function joined(text: string, escapeCharacter: string): string {
  if (HERE_DOCUMENT.test(text)) return text;
  const lines = text.split("\n").filter((line) => !/^\s*(#|$)/.test(line));
  return lines.map((line) => (line.trimEnd().endsWith(escapeCharacter) ? line.trimEnd().slice(0, -1) : line)).join("");
}

/** As in Docker, text that is not a JSON list is meant for the shell. */
function listIn(text: string): string[] | undefined {
  try {
    return z.array(z.string()).parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
