export interface NamedInput {
  name: string;
  bytes: Uint8Array;
}

/** What anybody would try first. */
export const IDLE_INPUTS: NamedInput[] = [
  { name: "the empty input", bytes: new Uint8Array() },
  { name: "64 zero bytes", bytes: new Uint8Array(64) },
  { name: "64 letters", bytes: Buffer.alloc(64, "A") },
];
