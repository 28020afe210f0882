import type { Context } from "../../../core/context.js";
import { llvmTool } from "../build/llvm.js";
import { askToolchain, toolchainOf } from "../build/tools.js";
import type { NativeTarget } from "../definition.js";

const OPERATOR =
  /(?<![\w$])operator(?:\(\)|\[\]|\s*(?:new|delete)(?:\[\])?|<=>|<<=|>>=|->\*?|<<(?![\w(])|>>|[-+*/%^&|~!=<>,][-+&|=]?|(?= ))/y;

/** The token at an index of a demangled name: the name of an operator, an arrow, or one character. */
function tokenAt(text: string, at: number): string {
  OPERATOR.lastIndex = at;
  const operator = OPERATOR.exec(text)?.[0];
  if (operator !== undefined) return operator;
  return text.startsWith("->", at) ? "->" : text.charAt(at);
}

/** A function's name as its source spells it: with namespaces, and the same for all instantiations of a template. */
export function plainName(demangled: string): string {
  const text = demangled.replaceAll("(anonymous namespace)::", "").replace(/'lambda\d*'|\$_\d+/g, "lambda");
  let name = "";
  let at = 0;
  let depth = 0;
  while (at < text.length) {
    const token = tokenAt(text, at);
    at += token.length;
    // The type that follows a conversion operator can be a template argument.
    if (token === "operator" && depth === 0) return `${name}operator cast`;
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

/** Gives the plain name for each name of the coverage mapping, where C++ names are mangled. */
export async function plainNames(context: Context, target: NativeTarget, profileNames: string[]): Promise<string[]> {
  const symbols = profileNames.map((name) => name.replace(/^unit\.[0-9a-f]+[:;]/, ""));
  if (!symbols.some((symbol) => symbol.startsWith("_Z"))) return symbols;
  const argv = [llvmTool("llvm-cxxfilt"), "--no-params"];
  const stdin = `${symbols.join("\n")}\n`;
  const demangled = (await askToolchain(context, toolchainOf(context, target), argv, { stdin })).split("\n");
  return symbols.map((symbol, index) => (symbol.startsWith("_Z") ? plainName(demangled[index] ?? symbol) : symbol));
}
