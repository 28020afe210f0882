import { Drop } from "../../making/drop.js";

/** A candidate is one baseline. The `detail` is a sentence for the user. */
export class ArenaDrop extends Drop<"excluded" | "nothing-to-gain"> {}
