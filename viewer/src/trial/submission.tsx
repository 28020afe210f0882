import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { ShownAttempt, ShownFile } from "../../../src/report/site/page-data.js";
import { formatSize } from "../../../src/support/units.js";
import { Block, Notice, Plain, useLimit } from "../parts/text.js";

const BYTES_PER_ROW = 16;

/**
 * Undefined for bytes that are not plain UTF-8 text, which are shown in hex. A submission is exact bytes, so none may
 * be replaced or dropped. A file that was cut may end inside a character.
 */
function textOf(bytes: Uint8Array, cut: boolean): string | undefined {
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes, { stream: cut });
    return /(?![\n\r\t])\p{Cc}/u.test(text) ? undefined : text;
  } catch {
    return undefined;
  }
}

function Hex({ bytes }: { bytes: Uint8Array }): JSX.Element {
  const [limit, more] = useLimit(bytes.length, 32 * BYTES_PER_ROW, "byte");
  const rows = Array.from({ length: Math.ceil(Math.min(limit, bytes.length) / BYTES_PER_ROW) }, (_, row) => {
    const rowBytes = [...bytes.subarray(row * BYTES_PER_ROW, (row + 1) * BYTES_PER_ROW)];
    const digits = rowBytes.map((byte) => byte.toString(16).padStart(2, "0")).join(" ");
    const letters = rowBytes.map((byte) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : ".")).join("");
    return `${(row * BYTES_PER_ROW).toString(16).padStart(8, "0")}  ${digits.padEnd(3 * BYTES_PER_ROW)} ${letters}`;
  });
  return (
    <>
      <pre class="hex">{rows.join("\n")}</pre>
      {more}
    </>
  );
}

function File({ path, size, start }: ShownFile): JSX.Element {
  const bytes = useMemo(() => Uint8Array.from(atob(start), (letter) => letter.charCodeAt(0)), [start]);
  const text = useMemo(() => textOf(bytes, size > bytes.length), [bytes]);
  const [asHex, setAsHex] = useState(false);
  return (
    <div class="listing">
      <div class="caption">
        <Plain text={path} />
        <span>
          {size > bytes.length && `the first ${formatSize(bytes.length)} of `}
          {formatSize(size)}{" "}
          {text && (
            <button type="button" onClick={() => setAsHex(!asHex)}>
              {asHex ? "Text" : "Hex"}
            </button>
          )}
        </span>
      </div>
      {size > 0 && (text === undefined || asHex ? <Hex bytes={bytes} /> : <Block text={text} />)}
    </div>
  );
}

export function Submission({ attempt: { files, verdict } }: { attempt: ShownAttempt }): JSX.Element {
  const [limit, more] = useLimit(files.length, 4, "file");
  return (
    <div class="exhibit submission">
      <h3>The submission</h3>
      {verdict?.refused && <Notice text={verdict.refused} />}
      {files.length === 0 && <p class="note">Nothing was handed in.</p>}
      {files.slice(0, limit).map((file) => (
        <File key={file.path} {...file} />
      ))}
      {more}
    </div>
  );
}
