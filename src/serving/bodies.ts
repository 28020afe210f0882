import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { Interrupted, messageOf } from "../support/errors.js";
import { MAX_NESTING, nestsDeeperThan } from "../support/stored.js";
import { decodeText } from "../support/text.js";
import { formatSize, MiB } from "../support/units.js";
import { overloaded, Refusal } from "./refusal.js";

/** This leaves room for the largest input, in base64. */
export const MAX_REQUEST_BYTES = 32 * MiB;
const MAX_TOTAL_BYTES = 256 * MiB;

const tooLarge = (): Refusal => new Refusal("too-large", `A request can have up to ${formatSize(MAX_REQUEST_BYTES)}.`);
const malformed = (problem: string): Refusal => new Refusal("malformed-request", `The body ${problem}.`);

/** Reserves memory for a body that has grown to `size` bytes, or returns why it cannot. */
type Reserve = (size: number) => Refusal | undefined;

/** Reads the bodies of requests, and limits the memory of all those that are being read or worked on. */
export class BodyReader {
  private totalBytes = 0;

  /** The body counts towards the total until `work` has ended. */
  async withJson<T>(request: IncomingMessage, work: (value: unknown) => Promise<T>): Promise<T> {
    let reserved = 0;
    const reserve: Reserve = (size) => {
      if (size <= reserved) return undefined;
      if (size > MAX_REQUEST_BYTES) return tooLarge();
      const growth = size - reserved;
      if (this.totalBytes + growth > MAX_TOTAL_BYTES)
        return overloaded(`The requests under way have ${formatSize(MAX_TOTAL_BYTES)} together`);
      this.totalBytes += growth;
      reserved = size;
      return undefined;
    };
    try {
      return await work(parseJson(await readBody(request, reserve)));
    } finally {
      this.totalBytes -= reserved;
    }
  }
}

/** After a refusal the rest is read and dropped, since many clients read no reply until they have sent everything. */
function readBody(request: IncomingMessage, reserve: Reserve): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let refusal = reserve(Number(request.headers["content-length"] ?? 0));
    if (refusal) reject(refusal);
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      refusal ??= reserve(size);
      if (refusal) {
        chunks.length = 0;
        reject(refusal);
      } else {
        chunks.push(chunk);
      }
    });
    request.on("end", () => resolve(Buffer.concat(chunks.splice(0))));
    request.on("error", () => reject(new Interrupted("Interrupted.")));
  });
}

function parseJson(bytes: Buffer): unknown {
  if (bytes.length === 0) return {};
  // Decoding would replace the invalid bytes, and a different submission would be graded.
  if (!isUtf8(bytes)) throw malformed("is not UTF-8");
  let value: unknown;
  try {
    value = JSON.parse(decodeText(bytes));
  } catch (error) {
    throw malformed(`is not JSON (${messageOf(error)})`);
  }
  if (nestsDeeperThan(value, MAX_NESTING)) throw malformed(`nests more than ${MAX_NESTING} levels deep`);
  return value;
}
