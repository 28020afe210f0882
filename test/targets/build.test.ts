import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { buildTarget } from "../../src/languages/native/build/build.js";
import { COVERAGE, LIBFUZZER } from "../../src/languages/native/build/variants.js";
import { loadTarget } from "../../src/loading/load.js";
import { folder } from "../support/folders.js";
import { BUILD, cli, library, targetFolder, testContext } from "../support/product.js";
import { filesIn, HARNESS, input, refusal } from "./fixtures.js";

const context = testContext();
const branchmark = library();
const viewOf = async (dir) => filesIn((await buildTarget(context, await loadTarget(context, dir), COVERAGE)).view);
const taken = async (dir, branch) => (await branchmark.cover(dir, [input()], { branch })).inputs[0].taken;
const failureOf = async (build) => refusal(await cli(["cover", targetFolder({ "a.c": HARNESS }, { build }), input()]));

test("a failed build shows the end of its log, and where the rest is", async () => {
  const message = await failureOf("echo first line; seq 100; $CC -c gone.c; echo not reached");
  expect(message).toMatch(/The coverage build of demo .*\n100\n.*gone\.c/s);
  expect(message).not.toMatch(/first line|not reached/);
  expect(readFileSync(/The whole log: (.*)/.exec(message)[1], "utf8")).toMatch(/^first line\n1\n/);
});

test.each([
  ["nothing", "true", "left no $OUT/harness"],
  ["a link out of $OUT", "ln -s /bin/sh $OUT/harness", "not a link out of $OUT"],
  ["a script", "echo '#!/bin/sh' > $OUT/harness; chmod +x $OUT/harness", "A script"],
  ["a stripped program", `${BUILD}; llvm-strip $OUT/harness`, "must not strip"],
])("refuses a build that leaves %s", async (_, build, problem) => {
  expect(await failureOf(build)).toContain(problem);
});

test("runs an OSS-Fuzz build.sh, which need not be executable", async () => {
  const script = "#!/bin/bash -eu\ncd $SRC/demo\n$CC $CFLAGS -I. $SRC/fuzzer.c $LIB_FUZZING_ENGINE -o $OUT/harness\n";
  const beside = { "build.sh": script, "fuzzer.c": '#include "lib.h"\n' };
  expect(await taken(targetFolder({ "lib.h": HARNESS }, { build: "$SRC/build.sh" }, beside), "lib.h:3:7=true")).toBe(
    true,
  );
});

const PROJECT = {
  "main.c":
    "int check(char);\nint LLVMFuzzerTestOneInput(const char *data, long size) { return size && check(*data); }\n",
  "check.in": "int check(char c) {\n  if (c == 'a') return 0;\n  return 0;\n}\n",
};

test("builds with make, and shows generated code but nothing compiled", async () => {
  const Makefile = `$(OUT)/harness: main.o libcheck.a
\techo linking > /dev/stderr
\t$(CC) $(CFLAGS) $^ $(LIB_FUZZING_ENGINE) -o $@
\tcp $@ harness
libcheck.a: check.o
\t$(AR) rcs $@ $^
check.c: check.in
\tcp $< $@
`;
  const shipped = { "old.o": "\x7fELF", "old.a": "!<arch>\n", "old.bc": Buffer.from("BC\xc0\xde", "latin1") };
  const dir = targetFolder({ ...PROJECT, ...shipped, Makefile }, { build: "make" });
  expect(await taken(dir, "check.c:2:7=true")).toBe(true);
  expect(await viewOf(dir)).toEqual(
    ["Makefile", "check.c", "check.in", "main.c"].map((name) => join("src/demo", name)),
  );
});

test("builds with CMake, outside the source", async () => {
  const lists = `cmake_minimum_required(VERSION 3.16)
project(demo C)
configure_file(check.in check.c COPYONLY)
add_library(check STATIC check.c)
add_executable(harness main.c)
target_link_libraries(harness check $ENV{LIB_FUZZING_ENGINE})
`;
  const build = "cmake -B $WORK -DCMAKE_BUILD_TYPE=Release\ncmake --build $WORK\ncp $WORK/harness $OUT";
  const dir = targetFolder({ ...PROJECT, "CMakeLists.txt": lists }, { build, packages: "cmake" });
  expect(await taken(dir, "../../work/check.c:2:7=true")).toBe(true);
  expect(await viewOf(dir)).toEqual([
    "src/demo/CMakeLists.txt",
    "src/demo/check.in",
    "src/demo/main.c",
    "work/check.c",
  ]);
});

test("builds a file whose only loops are do-while(0)", async () => {
  const sources = { "a.c": HARNESS, "b.c": "int count;\nvoid step(void) { do count++; while (0); }\n" };
  expect(await taken(targetFolder(sources), "a.c:3:7=true")).toBe(true);
});

test.each([COVERAGE, LIBFUZZER])(
  "autoconf's probes can link and run the $name variant's own libraries",
  async (variant) => {
    const build = `$CC $CFLAGS -c check.c && ar rcs libcheck.a check.o
echo 'int check(char); int main(void) { return check(0); }' > conftest.c
$CC $CFLAGS conftest.c libcheck.a -o conftest && ./conftest
cp conftest $OUT/probe
$CC $CFLAGS main.c libcheck.a $LIB_FUZZING_ENGINE -o $OUT/harness`;
    const dir = targetFolder({ "main.c": PROJECT["main.c"], "check.c": PROJECT["check.in"] }, { build });
    const { out } = await buildTarget(context, await loadTarget(context, dir), variant);
    expect(readFileSync(join(out, "probe")).includes("branchmark_serve")).toBe(false);
  },
);

test("takes a file from outside the target's folder by its own name, unless that is taken", async () => {
  const common = folder({ "lib.h": HARNESS, "other.h": "" });
  const files = ["fuzzer.c", join("..", basename(common), "lib.h")];
  const build = "test ! -e $SRC/other.h\n$CC $CFLAGS $SRC/fuzzer.c $LIB_FUZZING_ENGINE -o $OUT/harness";
  const beside = { "fuzzer.c": '#include "lib.h"\n', "lib.h": "#error" };
  expect(await taken(targetFolder({ README: "" }, { build, files }, beside), "lib.h:3:7=true")).toBe(true);
  const clash = targetFolder({ README: "" }, { build, files: [...files, "lib.h"] }, beside);
  await expect(loadTarget(context, clash)).rejects.toThrow("would both be $SRC/lib.h");
});
