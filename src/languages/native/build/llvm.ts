import { join } from "node:path";

/** Branch regions and their encoding change between LLVM's major versions, and tasks are made of them. */
export const LLVM_VERSION = 19;
export const LLVM_BIN = `/usr/lib/llvm-${LLVM_VERSION}/bin`;

export const llvmTool = (name: string): string => join(LLVM_BIN, name);

export const NATIVE_PACKAGES = [
  `clang-${LLVM_VERSION}`,
  `llvm-${LLVM_VERSION}`,
  `lld-${LLVM_VERSION}`,
  `libclang-rt-${LLVM_VERSION}-dev`,
  "make",
  "xz-utils",
];

export const AFL_PACKAGES = ["afl++"];
