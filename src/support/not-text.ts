import { isUtf8 } from "node:buffer";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { bytesOf, byteView } from "./text.js";

/** Finds text in a legacy code page, and UTF-16 with no byte order mark, which is full of NUL bytes. */
export function firstLineThatIsNotText(bytes: Uint8Array): number | undefined {
  if (getBOMEncoding(bytes)?.startsWith("utf-16")) return undefined;
  const lines = byteView(bytes).split(/\r\n?|\n/);
  const index = lines.findIndex((line) => line.includes("\0") || !isUtf8(bytesOf(line)));
  return index < 0 ? undefined : index + 1;
}
