import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { folder } from "../support/folders.js";

export const FROM = "FROM gcr.io/oss-fuzz-base/base-builder\n";
export const CLONE = "RUN git clone --depth 1 https://example.invalid/team/tally.git\n";
export const PROJECT = "language: c\nmain_repo: https://example.invalid/team/tally\n";

/** An OSS-Fuzz folder named `tally`. The Dockerfile's own steps start at its line 3. */
export function recipe(steps: string, files: Record<string, string | Uint8Array> = {}) {
  const all = { "project.yaml": PROJECT, Dockerfile: FROM + CLONE + steps, "build.sh": "true\n", ...files };
  return `${folder(Object.fromEntries(Object.entries(all).map(([name, text]) => [`tally/${name}`, text])))}/tally`;
}

export const writtenBy = ({ path }) => parse(readFileSync(path, "utf8"));

/** The project's own source. A record that starts with `!` overflows a buffer if it has more than 8 bytes. */
export const TALLY = {
  "tally.c": `#include <stdlib.h>
#include <string.h>
int weight(int letter);

int count(const char *text, size_t size) {
  int total = 0;
  for (size_t i = 0; i < size; i++) {
    if (text[i] == 'Z')
      total += weight(text[i]);
  }
  if (size > 3 && text[0] == '[' && text[1] == 'k') {
    if (text[2] == '=' && text[3] == ']')
      total = -total;
  }
  return total;
}

int record(const char *text, size_t size) {
  if (size > 0 && text[0] == '?') {
    char *huge = malloc((size_t)1 << 50);
    free(huge);
  }
  if (size == 0 || text[0] != '!') return 0;
  char *kept = malloc(8);
  memcpy(kept, text, size);
  int first = kept[0];
  free(kept);
  return first;
}
`,
  "samples/one.txt": "aaa",
};

export const WEIGHTS = { "weight.c": "int weight(int letter) { return letter * SCALE; }\n" };

const harness = (name: string) => `#include <stddef.h>
int ${name}(const char *text, size_t size);
int LLVMFuzzerTestOneInput(const char *text, size_t size) {
  if (size > 0) ${name}(text, size);
  return 0;
}
`;

const MUTATOR = `size_t LLVMFuzzerMutate(char *text, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(char *text, size_t size, size_t most, unsigned seed) {
  return LLVMFuzzerMutate(text, size, most);
}
`;

/** A folder with three harnesses, whose build fails unless each of its steps is followed. */
export const TALLY_RECIPE = {
  Dockerfile: `${FROM}ARG FOLDER=tally-code
RUN apt-get update && apt-get install -y make wget zlib1g-dev:i386
RUN git clone --depth 1 https://example.invalid/team/tally.git $SRC/$FOLDER
WORKDIR $FOLDER
RUN mkdir deps && cd deps && git clone https://example.invalid/team/weights
RUN cd deps/weights && \\
    # The library is installed, as the build expects.
    $CC -DSCALE=2 -c weight.c && ar rc /usr/local/lib/libweight.a weight.o
RUN zip -qj $SRC/samples.zip samples/*
ADD https://example.invalid/record_seed_corpus.zip $SRC/
ENV CFLAGS="$CFLAGS -DFROM_ENV" GREETING="two words"
COPY build.sh *.dict *.options $SRC/
COPY *_fuzzer.c fuzz/
`,
  "build.sh": `[ "$GREETING" = "two words" ] && [ -z "\${FOLDER-}" ] && [[ $CFLAGS == *-DFROM_ENV* ]] || exit 1
[ "$ARCHITECTURE" = x86_64 ] && [ ! -e "$SRC/count_fuzzer.c" ] || exit 1
apt-get install -y make
$CC $CFLAGS -c tally.c fuzz/*.c
for name in count record; do
  $CXX $CXXFLAGS -stdlib=libc++ -Wl,--default-symver \${name}_fuzzer.o tally.o -L/usr/local/lib -lweight $LIB_FUZZING_ENGINE -o $OUT/$name
done
cp $OUT/record $OUT/short
cp $SRC/*.dict $SRC/*.options $SRC/*.zip $OUT/
ln -s $OUT/samples.zip $OUT/count_seed_corpus.zip
printf '[libfuzzer]\\nmax_len = 8\\n[asan]\\nallocator_may_return_null=1\\n' > $OUT/short.options
`,
  "count_fuzzer.c": harness("count") + MUTATOR,
  "record_fuzzer.c": harness("record"),
  "count.options": "[libfuzzer]\ndict = words.dict\nmax_len = 6\nonly_ascii = 1\n",
  "words.dict": '"[k=]"\n',
};

export async function tallyTarget(branchmark, files = {}) {
  const dir = recipe("", { ...TALLY_RECIPE, ...files });
  const result = await branchmark.init(dir, { source: [folder(TALLY), `weights=${folder(WEIGHTS)}`] });
  return { dir, result };
}
