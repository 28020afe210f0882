// Stored recipes name ranges of what `decodedFile` gives. Any change to its result needs a new version of their format.
// All text here is a `byteView`.
import { extname } from "node:path";
import { bytesOf, byteView } from "../../support/text.js";

export const MARKUP = /^\.(html?|xhtml|xml)$/;

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

export const decodeMarkup = (text: string): string =>
  text.replace(/<[^<>]*>/g, "").replace(/&(lt|gt|amp|quot|apos);/g, (_, name: string) => ENTITIES[name] ?? "");

export const decodeHexBytes = (text: string): string =>
  text.replace(/(?:\(byte\) ?)?(0x[0-9a-f]{1,2})\b[,\s]*/gi, (_, hex: string) => String.fromCharCode(Number(hex)));

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\n": "" };

export function decodeEscapes(body: string): string {
  return body.replace(/\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|[\s\S])/g, (_, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCharCode(Number.parseInt(code, 8) & 0xff);
    if (code.length === 1) return ESCAPES[code] ?? code;
    const character = String.fromCharCode(Number.parseInt(code.slice(1), 16));
    return code.startsWith("x") ? character : byteView(Buffer.from(character));
  });
}

/**
 * A whole file with its string literals joined and decoded, and its lists of bytes too. Markup loses its tags instead.
 */
export function decodedFile(path: string, bytes: Buffer): Buffer {
  const text = byteView(bytes);
  if (MARKUP.test(extname(path).toLowerCase())) return bytesOf(decodeMarkup(text));
  const joined = text.replace(/(?<!\\)"(?:\s|\\\n)*(?:\+\s*)?"/g, "");
  return bytesOf(decodeHexBytes(decodeEscapes(joined)));
}
