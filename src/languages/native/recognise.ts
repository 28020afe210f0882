// Drafts a manifest for a C or C++ project from the files that it has.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Draft } from "../../core/language.js";
import { shellQuote } from "../../support/text.js";
import { isAuxiliary } from "../../targets/auxiliary.js";

const CPP = /\.(cc|cpp|cxx)$/;

const CONFIGURE = "./configure --disable-shared\nmake\n";

/** Each build system is recognised by its `mark` file. Its commands make static libraries with our compilers. */
const BUILD_SYSTEMS = [
  {
    name: "cmake",
    mark: "CMakeLists.txt",
    packages: ["cmake"],
    commands: 'cmake -S . -B "$WORK/build" -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF\ncmake --build "$WORK/build"\n',
  },
  { name: "autotools", mark: "configure", commands: CONFIGURE },
  {
    name: "meson",
    mark: "meson.build",
    packages: ["meson"],
    commands: 'meson setup --default-library=static --buildtype=plain "$WORK/build"\nmeson compile -C "$WORK/build"\n',
  },
  {
    name: "autotools",
    mark: "configure.ac",
    packages: ["autoconf", "automake", "libtool"],
    commands: `autoreconf --install\n${CONFIGURE}`,
  },
  { name: "make", mark: "Makefile", commands: 'make CC="$CC" CXX="$CXX"\n' },
];

export const BUILD_FILES: string[] = BUILD_SYSTEMS.map(({ mark }) => mark);

/** Without the project's own headers on the path, a harness can compile against the system's copy of another version. */
function includeFlags(files: string[], outOfTree: boolean): string {
  const own = ["include", "src", "lib"].filter((dir) =>
    files.some((file) => file.startsWith(`${dir}/`) && /\.(h|hh|hpp)$/.test(file)),
  );
  const generated = outOfTree ? ['"$WORK/build"', '"$WORK/build/include"'] : [];
  return [".", ...own, ...generated].map((dir) => `-I${dir}`).join(" ");
}

export const sourcesAmong = (files: string[]): string[] =>
  files.filter((file) => file.endsWith(".c") || CPP.test(file));

export function nativeDraft(dir: string, files: string[], chosenLanguage?: string): Draft {
  const sources = sourcesAmong(files);
  const system = BUILD_SYSTEMS.find(({ mark }) => files.includes(mark));
  const harness = sources.find((file) => readFileSync(join(dir, file)).includes("LLVMFuzzerTestOneInput"));
  // A build system may leave an example in C++ alone, but without one every source is compiled.
  const isCompiled = (file: string): boolean => !system || file === harness || !isAuxiliary(file);
  const hasCpp = sources.some((file) => CPP.test(file) && isCompiled(file));
  const language = chosenLanguage ?? (hasCpp ? "cpp" : "c");
  const wanted = harness ?? `harness.${language}`;
  const inputs = system
    ? `${shellQuote(wanted)} $(find . "$WORK" -name '*.a')`
    : [...new Set([...sources, wanted])].map(shellQuote).join(" ");
  const compiler = language === "c" ? "$CC $CFLAGS" : "$CXX $CXXFLAGS";
  const includes = includeFlags(files, system?.commands.includes("$WORK") ?? false);
  return {
    language,
    buildSystem: system?.name ?? "none",
    fields: {
      packages: system?.packages,
      files: [],
      build: `${system?.commands ?? ""}${compiler} ${includes} ${inputs} $LIB_FUZZING_ENGINE -lm -o "$OUT/harness"\n`,
      harness: "harness",
    },
    missing: harness
      ? []
      : [`Write ${wanted}, which defines LLVMFuzzerTestOneInput, or replace harness with command: [PROGRAM, "@@"].`],
    toCheck: ["Check that build leaves the program in $OUT, and name a folder of sample inputs in seeds."],
  };
}
