import { aflPlusPlus } from "./afl.js";
import type { Fuzzer } from "./fuzzer.js";
import { libFuzzer } from "./libfuzzer.js";

export const FUZZERS: Fuzzer[] = [libFuzzer, aflPlusPlus];
