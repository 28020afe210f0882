import type { CodeStyle } from "../../core/language.js";
import type { LanguageSupport } from "../parts.js";
import { manifests } from "./bundle.js";
import { EXTENSIONS } from "./code.js";
import { coverageSupport } from "./coverage/support.js";
import { digests, NativeDefinition } from "./definition.js";
import { faultSupport } from "./faults/support.js";
import { FUZZERS } from "./fuzzers/registry.js";
import type { NativeManifest } from "./manifest.js";
import { toolchain } from "./toolchain.js";

const code: CodeStyle = { extensions: EXTENSIONS, lineComment: "//", blocks: "braces" };

export const native: LanguageSupport<NativeManifest, NativeDefinition> = {
  names: [
    { name: "c", title: "C", code },
    { name: "cpp", title: "C++", code },
  ],
  definition: NativeDefinition,
  digests,
  manifests,
  toolchain,
  coverage: coverageSupport,
  fuzzers: FUZZERS.map(({ name }) => name),
  faults: faultSupport,
  syntax: async ({ language }) => (await import("./syntax.js")).nativeSyntax(language),
};
