import { llvmTool } from "../../../setup/toolchain.js";
import { BranchmarkError } from "../../../support/errors.js";
import { runOnHost } from "../../../support/host-command.js";

const OPERATOR =
  /(?<![\w$])operator(?:\(\)|\[\]|\s*(?:new|delete)(?:\[\])?|<=>|<<=|>>=|->\*?|<<(?![\w(])|>>|[-+*/%^&|~!=<>,][-+&|=]?|(?= ))/y;

/** A function's name as its source spells it: with namespaces, and the same for all instantiations of a template. */
export function plainName(demangled: string): string {
  const text = demangled.replaceAll("(anonymous namespace)::", "").replace(/'lambda\d*'|\$_\d+/g, "lambda");
  let name = "";
  for (let at = 0, depth = 0; at < text.length; ) {
    OPERATOR.lastIndex = at;
    const operator = OPERATOR.exec(text)?.[0];
    const token = operator ?? (text.startsWith("->", at) ? "->" : text.charAt(at));
    at += token.length;
    // The type that follows a conversion operator can be a template argument.
    if (operator === "operator" && depth === 0) return `${name}operator cast`;
    if (["<", "(", "["].includes(token)) depth++;
    else if ([">", ")", "]"].includes(token)) depth = Math.max(0, depth - 1);
    else if (depth === 0 && token === " ") {
      // A space follows a return type, or comes before the qualifiers of an enclosing function.
      const qualifiers = /^(?:(?:const|volatile|&&?) ?)+(?=::)/.exec(text.slice(at))?.[0];
      if (qualifiers) at += qualifiers.length;
      else if (text.charAt(at) !== "<") name = "";
    } else if (depth === 0) name += token;
  }
  return name.replace(/^[*&]+/, "");
}

/** Takes names as the coverage mapping has them. */
export async function plainNames(profileNames: string[]): Promise<string[]> {
  const symbols = profileNames.map((name) => name.replace(/^unit\.[0-9a-f]+[:;]/, ""));
  if (!symbols.some((symbol) => symbol.startsWith("_Z"))) return symbols;
  const { code, stdout, stderr } = await runOnHost([llvmTool("llvm-cxxfilt"), "--no-params"], {
    input: `${symbols.join("\n")}\n`,
  });
  if (code !== 0) throw new BranchmarkError(`llvm-cxxfilt failed: ${stderr.trim()}`);
  const demangled = stdout.split("\n");
  return symbols.map((symbol, index) => (symbol.startsWith("_Z") ? plainName(demangled[index] ?? symbol) : symbol));
}
