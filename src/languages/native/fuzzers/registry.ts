import { aflPlusPlus } from "./afl.js";
import type { NativeEngine } from "./fuzzer.js";
import { libFuzzer } from "./libfuzzer.js";

export const FUZZERS: NativeEngine[] = [libFuzzer, aflPlusPlus];
