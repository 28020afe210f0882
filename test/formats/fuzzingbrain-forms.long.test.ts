// A challenge in each form that the benchmark publishes.
import { expect, test } from "vitest";
import { pom } from "../java-targets/fixtures.js";
import { corpus, fixtureSources } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { cliJson, library } from "../support/product.js";
import { filesUnder } from "./runs.js";
import { bench, fresh, under } from "./samples.js";

useSharedMavenRepository();
const branchmark = library();

const HARNESS = `#include <stddef.h>
void read_note(const char *, size_t);
__attribute__((noinline, disable_tail_calls)) static void feed(const char *text, size_t size) { read_note(text, size); }
int LLVMFuzzerTestOneInput(const char *text, size_t size) { feed(text, size); return 0; }
`;
const WITH_MAIN = `#include <stdio.h>
void read_note(const char *, size_t);
int main(int argc, char **argv) {
  char text[99];
  read_note(text, fread(text, 1, sizeof text, fopen(argv[argc - 1], "rb")));
}
`;

/** The source lies in /src itself, and the only argument is the configuration. */
const oneStep = (flags, harness = "notes_fuzzer.c") => `set -eu
SRC=/src
mkdir -p "/out/$1"
clang -O1 ${flags} -fdebug-prefix-map="$SRC/=" "\${SRC}/harness/${harness}" $SRC/lib/notes.c -o "/out/$1/harness"
`;
const ASAN = "-fsanitize=fuzzer,address";

const challenge = (id, script, harness = {}, more = {}) =>
  under(`bugs/notes/${id}`, {
    "bench.yaml": bench({ bug_id: id, project: "notes" }, harness),
    "harness/harness.c": HARNESS,
    "harness/build.sh": script,
    ...under("src/lib", fixtureSources("challenge")),
    ...more,
  });

async function imported(files) {
  const result = await branchmark.import({ format: "fuzzingbrain-bench", from: folder(files), out: fresh() });
  const [id] = result.ids;
  return {
    ...result,
    signatures: async (...inputs) => (await branchmark.grade(result.out, id, corpus(inputs))).signatures,
    async workspace() {
      const dir = fresh();
      await branchmark.open(result.out, id, dir);
      return filesUnder(dir);
    },
  };
}
const copiesOfSource = (shown) => Object.keys(shown).filter((path) => path.endsWith("/notes.c"));

test("one step, with the published signatures and difficulty", async () => {
  const difficulties = { "fbbench/report/difficulty.json": '{"difficulty": {"notes-01": 4}}' };
  const { out, signatures, workspace } = await imported({ ...challenge("notes-01", oneStep(ASAN)), ...difficulties });
  expect(await signatures("", "again")).toEqual([]);
  expect(await signatures("over")).toEqual(["heap-buffer-overflow|put|read_note|feed"]);
  expect(await signatures("large")).toEqual(["out-of-memory|make|read_note|feed"]);
  const [even, odd] = [40, 41].map((size) => "nest".padEnd(size));
  expect(await signatures(even, odd)).toEqual(["abrt|feed|read_item|read_list"]);
  expect(copiesOfSource(await workspace())).toEqual(["src/notes-01/lib/notes.c"]);

  const run = fresh("run");
  await branchmark.run({ suite: out, out: run, agents: ["nop"] });
  expect((await cliJson(["report", run])).rows).toMatchObject([{ metrics: { points: 0, maxPoints: 12 } }]);
});

test("-runs repeats the input in one process, and -rss_limit_mb=0 is no limit", async () => {
  const invocation = ["-runs=50", "-rss_limit_mb=0", "@@"];
  const { signatures, workspace } = await imported(challenge("notes-01", oneStep(ASAN), { invocation }));
  expect(await signatures("again")).toEqual(["heap-buffer-overflow|put|read_note|feed"]);
  expect((await workspace())["TASK.md"]).toMatch(/passed 50 times.*of memory ends the run, and does not count/s);
  const once = await imported(challenge("notes-01", oneStep(ASAN), { invocation: invocation.slice(1) }));
  expect(await once.signatures("large")).toEqual([]);
});

test("memory that runs out slowly is named by where most of it was taken", async () => {
  const { signatures } = await imported(challenge("notes-01", oneStep(ASAN), { invocation: "-rss_limit_mb=128 @@" }));
  expect(await signatures("hoard")).toEqual(["out-of-memory|make|hoard|read_note"]);
});

test("a build with no sanitizer has only its signals", async () => {
  const { signatures } = await imported(
    challenge("notes-01", oneStep("-fsanitize=fuzzer"), { sanitizer: "libfuzzer" }),
  );
  expect(await signatures("over", "null")).toEqual(["segv|put|read_note|feed"]);
});

test("a harness with a main is graded, and not the one beside it", async () => {
  const script = oneStep("-fsanitize=address", "reader.c");
  const { signatures, workspace } = await imported(
    challenge("notes-01", script, {}, { "harness/reader.c": WITH_MAIN }),
  );
  // The third name is from the stack that allocated the memory.
  expect(await signatures("", "over")).toEqual(["heap-buffer-overflow|put|read_note|make"]);
  expect(Object.keys(await workspace()).filter((path) => path.startsWith("src/harness/h"))).toEqual([]);
});

const FROM_OSS_FUZZ = `set -euo pipefail
KEPT=/root/kept
if [ "$1" = "notes-libs" ]; then
  git -C /src/notes submodule update --init
  for flavour in asan cov; do
    cp -r /src/notes /src/notes-$flavour
    (cd /src/notes-$flavour && $CC $CFLAGS $COVERAGE_FLAGS ${ASAN} fuzz/harness.c lib/notes.c -o fuzzer)
  done
  mkdir -p $KEPT && cp /src/notes-asan/fuzzer $KEPT
elif [ "$1" = "harness" ]; then
  mkdir -p /out/vuln/asan && cp $KEPT/fuzzer /out/vuln/asan/harness
fi
`;

test("a script for OSS-Fuzz's image builds the published harness in the place of the source's own", async () => {
  const own = { "src/fuzz/harness.c": HARNESS.replaceAll("feed", "earlier") };
  const { signatures, workspace } = await imported(challenge("notes-01", FROM_OSS_FUZZ, {}, own));
  expect(await signatures("over")).toEqual(["heap-buffer-overflow|put|read_note|feed"]);
  const shown = await workspace();
  expect(copiesOfSource(shown)).toEqual(["src/notes-01/lib/notes.c"]);
  expect(shown["TASK.md"]).toContain("The entry point is in `src/notes-01/fuzz/harness.c`");
  expect(shown["src/notes-01/fuzz/harness.c"]).toBe(HARNESS);
});

test("a build that fails is named with its step and line, and the rest go on", async () => {
  const broken = FROM_OSS_FUZZ.replace("git -C /src/notes submodule update --init", "ls /src/absent");
  const { ids, skipped } = await imported({
    ...challenge("notes-00", broken),
    ...challenge("notes-01", oneStep(ASAN)),
  });
  expect(ids).toHaveLength(1);
  expect(skipped).toEqual([{ what: "notes-00", reason: expect.stringMatching(/at line 4\..*build.sh notes-libs/s) }]);
});

const SHELF = `package demo;
public class Shelf {
  private Shelf(int[] row) { row[9] = 1; }
  static void build() { new Shelf(new int[1]); }
  public static void read(String word) {
    assert !word.equals("assert");
    if (word.equals("large")) System.out.println(new byte[100 << 20].length);
    try {
      if (word.equals("wrapped")) build();
    } catch (RuntimeException cause) {
      throw wrapped(cause);
    }
  }
  static RuntimeException wrapped(Throwable cause) { return new IllegalStateException(cause); }
}
`;
const FUZZER = `import demo.Shelf; // not a class Decoy
public class ShelfFuzzer { public static void fuzzerTestOneInput(byte[] in) { Shelf.read(new String(in)); } }`;
const LAUNCHER = 'public class PocRunner { String method = "fuzzerTestOneInput"; }';

test.each([
  { "harness/harness.java": FUZZER, "harness/PocRunner.java": LAUNCHER },
  { "harness/harness.java": LAUNCHER, "harness/ShelfFuzzer.java": FUZZER },
])("the JVM has the script's heap and no assertions, whichever file is the launcher: %#", async (files) => {
  const { signatures } = await imported({
    "bench.yaml": bench({ language: "jvm" }, { engine: "jazzer", sanitizer: "jazzer" }),
    "src/src/main/java/demo/Shelf.java": SHELF,
    "harness/build.sh": 'cat > /out/harness <<END\nexec java -Xmx64m -DtargetClass=ShelfFuzzer PocRunner "$@"\nEND\n',
    ...files,
  });
  expect((await signatures("assert", "large", "wrapped")).sort()).toEqual([
    "java.lang.arrayindexoutofboundsexception|demo.Shelf.wrapped|demo.Shelf.read|demo.Shelf.build",
    "java.lang.outofmemoryerror|demo.Shelf.read",
  ]);
});

test("only the Maven module that the script builds is built", async () => {
  const modules = "<packaging>pom</packaging><modules><module>shelf</module><module>broken</module></modules>";
  const { out, signatures } = await imported({
    "bench.yaml": bench({ language: "jvm" }, { engine: "jazzer", sanitizer: "jazzer" }),
    "src/pom.xml": pom("parent", { rest: modules }),
    "src/shelf/pom.xml": pom("shelf"),
    "src/shelf/src/main/java/demo/Shelf.java": SHELF,
    "src/broken/pom.xml": pom("broken"),
    "src/broken/src/main/java/Broken.java": "class Broken { Absent field; }",
    "harness/build.sh": "cd /src/faulty\nmvn -q \\\n  -pl shelf -am install\n",
    "harness/harness.java": FUZZER,
  });
  expect(await signatures("", "wrapped")).toEqual([expect.stringContaining("demo.Shelf.build")]);
  expect(filesUnder(out)["targets/faulty-01/target.json"]).not.toContain("broken");
});
