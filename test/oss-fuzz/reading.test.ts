import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseDockerfile } from "../../src/languages/native/oss-fuzz/dockerfile.js";
import { follow } from "../../src/languages/native/oss-fuzz/follow.js";
import { applyOptions, parseOptions } from "../../src/languages/native/oss-fuzz/options.js";
import { findManifest, readManifest } from "../../src/loading/manifest.js";
import { BranchmarkError } from "../../src/support/errors.js";
import { MiB } from "../../src/support/units.js";
import { effort, mutantsOf } from "../fuzz/mutation.js";
import { folder } from "../support/folders.js";
import { cli, library } from "../support/product.js";
import { serve } from "../targets/fixtures.js";
import { CLONE, FROM, PROJECT, recipe, TALLY_RECIPE, writtenBy } from "./fixtures.js";

const branchmark = library();

async function read(steps, files = {}, source = [folder()]) {
  const result = await branchmark.init(recipe(steps, files), { source });
  await readManifest(result.path);
  const manifest = writtenBy(result);
  const skipped = result.notFollowed.map(({ line, reason }) => `${line}: ${reason}`);
  return { ...result, manifest, skipped, build: manifest.build.trimEnd().split("\n") };
}

describe("the Dockerfile", () => {
  test("variables reach paths, and an ARG does not reach build.sh", async () => {
    const { build } = await read(`ARG PART=lib
ENV HOME_OF="$SRC/tally/\${PART:-other} code" CFLAGS="$CFLAGS -fPIC"
ENV CFLAGS $CFLAGS -pthread
WORKDIR $HOME_OF
WORKDIR ..
`);
    expect(build).toEqual([
      "work_in /src",
      "export PART=lib",
      "export HOME_OF='/src/tally/lib code'",
      `export CFLAGS="$CFLAGS"' -fPIC'`,
      `export CFLAGS="$CFLAGS"' -pthread'`,
      "work_in '/src/tally/lib code'",
      "work_in /src/tally",
      "unset PART",
      "run_build",
    ]);
  });

  test("only what COPY names is taken, and a pattern may match nothing", async () => {
    const files = { "a_fuzzer.c": "", "a_fuzzer.cc": "", "notes.c": "", "my seeds/one": "" };
    const steps = 'COPY build.sh *_fuzzer.c* *.none $SRC\nCOPY ["my seeds", "tally/seeds"]\n';
    const { manifest, build } = await read(steps, files);
    expect(manifest.files).toEqual(["a_fuzzer.c", "a_fuzzer.cc", "build.sh", "my seeds"]);
    expect(build).toContain("copy_step 3 /src/ build.sh a_fuzzer.c a_fuzzer.cc");
    expect(build).toContain("copy_step 4 /src/tally/seeds 'my seeds'");
  });

  test("packages come from apt, pip and the scripts, without those for downloading or another architecture", () => {
    const steps = `${FROM}RUN MORE="flex bison" && sudo apt install -y -o A=b m4=1.4 libz-dev:amd64 gawk:i386 $MORE
RUN python3 -m pip install -U ninja 'PyYAML>=5' Jinja2`;
    const plan = follow(parseDockerfile(Buffer.from(steps), "Dockerfile"), folder());
    const names = plan.packages.map(({ name }) => name);
    expect(names).toEqual(["m4", "libz-dev", "flex", "bison", "ninja-build", "python3-yaml", "python3-jinja2"]);
    expect(plan.script).toEqual(["work_in /src"]);
  });

  test("a step runs up to its download, and later steps that need the download are named too", async () => {
    const { build, skipped } = await read(`RUN mkdir data && cd data && wget https://example.invalid/x-1.tar.gz && ls
RUN cd data/x-1 && make
RUN touch kept
RUN ln -s /src/tool /usr/bin/tool
RUN curl -sSLo $OUT/a.dict https://example.invalid/words
ENV CC=gcc
COPY --from=other /lib /src/lib
`);
    expect(skipped).toEqual([
      "3: needs the network, so the step ends there",
      "4: needs /src/data/x-1, from a step that is not followed, so the step ends there",
      "6: changes /usr/bin/tool, where a build cannot write",
      "7: needs the network",
      "8: sets CC, which each build sets itself",
      "9: copies from another image",
    ]);
    expect(build.slice(1, -1)).toEqual([
      "run_step 3 'mkdir data && cd data'",
      "run_step 5 'touch kept'",
      "mkdir -p /out",
      "touch /out/a.dict",
    ]);
  });

  test("the project is the clone of main_repo, wherever it stands, and the others are named or given", async () => {
    const Dockerfile = `${FROM}RUN git clone https://example.invalid/samples.git && git clone https://example.invalid/zip
RUN git clone git://example.invalid/Team/tally.git/ main-code
RUN cp samples/* main-code/
`;
    const [main, zip] = [folder(), folder()];
    const { manifest, skipped } = await read("", { Dockerfile }, [`zip=${zip}`, main]);
    expect(manifest).toMatchObject({ source: { path: main }, sourceFolder: "main-code" });
    expect(manifest.moreSources).toEqual({ zip: { path: zip } });
    expect(skipped).toEqual([
      expect.stringMatching(/^2: .*--source samples=DIR$/),
      "4: needs /src/samples, from a step that is not followed",
    ]);
  });

  test("nothing of it runs while it is read", async () => {
    const mark = join(folder(), "mark");
    await read(`RUN touch '${mark}'\nRUN git clone "$(touch '${mark}')"\nENV A="$(touch '${mark}')"\n`);
    expect(existsSync(mark)).toBe(false);
  });

  test.each([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["a byte order mark", (text) => `\ufeff${text}`],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["spaces at the ends of lines", (text) => text.replaceAll("\n", "  \n")],
  ])("files saved with %s give the same target", async (_, save) => {
    const files = { ...TALLY_RECIPE, "project.yaml": PROJECT };
    const names = ["Dockerfile", "project.yaml", "count.options"];
    const saved = Object.fromEntries(names.map((name) => [name, save(files[name])]));
    const source = [folder()];
    const [plain, other] = [await read("", files, source), await read("", { ...files, ...saved }, source)];
    expect(other.manifest).toEqual(plain.manifest);
    expect(other.notFollowed).toEqual(plain.notFollowed);
  });

  test("a mutant is read, or refused with an error for users", () => {
    const dir = recipe("", TALLY_RECIPE);
    const property = fc.property(mutantsOf(Buffer.from(TALLY_RECIPE.Dockerfile)), (bytes) => {
      try {
        follow(parseDockerfile(bytes, "Dockerfile"), dir);
      } catch (error) {
        expect(error).toBeInstanceOf(BranchmarkError);
      }
    });
    fc.assert(property, effort(200));
  });
});

test("build.sh, and a script of the source that it calls, say what they would download", async () => {
  const source = folder({ "fuzz/go.sh": "make\nsudo apt-get -y install git\ncurl -O https://example.invalid/a\n" });
  const { todo, manifest } = await read("WORKDIR tally\nCOPY build.sh $SRC/\n", { "build.sh": "./fuzz/go.sh\n" }, [
    source,
  ]);
  expect(todo).toEqual([expect.stringMatching(/^fuzz\/go.sh, line 3: `curl .* needs the network/)]);
  expect(manifest.packages).toEqual(["cmake", "git", "zip"]);
});

test.each([
  ["sanitizers: [address, memory]", { sanitizers: ["address"] }],
  ["sanitizers:\n- memory:\n    experimental: True", { sanitizers: ["memory"] }],
  ["", { sanitizers: ["address", "undefined"], disabledChecks: expect.arrayContaining(["alignment", "function"]) }],
])("project.yaml with %j decides what a crash is", async (line, crash) => {
  const { manifest } = await read("", { "project.yaml": `${PROJECT}${line}\n` });
  expect(manifest.crash).toEqual(crash);
});

describe(".options", () => {
  const apply = (text, given = {}) =>
    applyOptions(parseOptions(Buffer.from(text), "a.options"), { fixes: [], ...given });

  test.each([
    ["[libfuzzer]\nMax_Len: 64 # bytes", { maxLength: 64 }],
    ["[libfuzzer]\ntimeout = 5\nrss_limit_mb=4096", { crash: { fixes: [], cpuSeconds: 5, memoryBytes: 4096 * MiB } }],
    ["[libfuzzer]\nrss_limit_mb = 0", { crash: { fixes: [], memoryBytes: 8192 * MiB, outOfMemory: false } }],
    ["[libfuzzer]\ntimeout = 0", { crash: { fixes: [], cpuSeconds: 600, timeouts: false } }],
    ["[libfuzzer]\ndetect_leaks = 1", { crash: { fixes: [], leaks: true } }],
    ["[asan]\nstrict_memcmp=0\n[msan]\npoison_in_dtor=0", { sanitizerOptions: ["strict_memcmp=0"] }],
    ["[libfuzzer]\nclose_fd_mask = 3", {}],
  ])("%j is followed", (text, fields) => {
    expect(apply(text)).toEqual({ fields, notFollowed: [] });
  });

  test("a harness that is known to leak is not held to the target's rule", () => {
    expect(apply("[asan]\ndetect_leaks=0", { leaks: true }).fields.crash.leaks).toBe(false);
  });

  test("every other option is named", () => {
    const { fields, notFollowed } = apply("[libfuzzer]\nruns = 9\n[asan]\nlog_path=x\n[env]\nA=b");
    expect(fields).toEqual({});
    expect(notFollowed.map(({ line }) => line)).toEqual([2, 4, 6]);
  });
});

describe("bad input", () => {
  test.each([
    ["COPY gone.c $SRC/\n", {}, "Dockerfile, line 3: gone.c is not in the folder."],
    ["COPY ../secret $SRC/\n", {}, "Dockerfile, line 3: ../secret lies outside the folder."],
    ["COPY build.sh\n", {}, "Dockerfile, line 3: COPY needs a file and a place"],
    ["\nRNU make\n", {}, "Dockerfile, line 4: RNU is not an instruction."],
    ["RUN make &&\n", {}, "Dockerfile, line 3: RUN is not a valid shell command"],
    ["", { Dockerfile: CLONE }, "Dockerfile has no FROM."],
    ["", { "project.yaml": "language: jvm\n" }, "project.yaml: the language is jvm"],
    ["", { "project.yaml": `${PROJECT}a: [\n` }, "project.yaml: line 4: "],
    ["", { "a.options": "[libfuzzer]\nmax_len = 1,000\n" }, "a.options, line 2: max_len must be a whole number"],
    ["", { "a.options": "max_len = 1\n" }, "a.options, line 1: expected a section"],
  ])("%j with %j is refused, and nothing is written", async (steps, files, message) => {
    const dir = recipe(steps, files);
    await expect(branchmark.init(dir, { source: folder() })).rejects.toThrow(message);
    expect(existsSync(join(dir, "target.yaml"))).toBe(false);
  });

  test("--source must name a folder, and a clone that there is", async () => {
    const init = (dir, source) => branchmark.init(dir, { source });
    await expect(init(recipe(""), join(folder(), "gone"))).rejects.toThrow("gone is not a folder");
    await expect(init(recipe(""), `zlib=${folder()}`)).rejects.toThrow('no clone "zlib". Choose from: tally.');
    await expect(init(folder({ "a.c": "" }), folder())).rejects.toThrow("--source is for an OSS-Fuzz folder");
  });

  test("a Dockerfile cannot have a folder of this machine taken for the source", async () => {
    const dir = recipe("", { Dockerfile: `${FROM}RUN git clone '${folder()}' tally\n` });
    await expect(branchmark.init(dir)).rejects.toThrow(/line 2: .* is not an http, https or git address/);
  });

  test("nor a server of this machine, even with a commit named", async () => {
    const { url, requests } = await serve({});
    const dir = recipe("", { Dockerfile: `${FROM}RUN git clone --revision ${"a".repeat(40)} ${url}/tally\n` });
    await expect(branchmark.init(dir)).rejects.toThrow(/line 2: .* is on this machine or a private network/);
    expect(requests).toEqual([]);
  });

  test("no other command guesses a target for such a folder, but another tool's project.yaml is no sign of one", async () => {
    await expect(findManifest(recipe(""))).rejects.toThrow("Run: branchmark init ");
    const other = folder({ "project.yaml": "name: a\n", Dockerfile: "FROM debian\n", "a.c": "" });
    expect(await branchmark.init(other)).toMatchObject({ buildSystem: "none" });
  });

  test("of several folders, one that fails is named and the rest go on", async () => {
    const [bad, good] = [recipe("RNU make\n"), folder({ "a.c": "" })];
    const { code, stdout } = await cli(["init", bad, good, "--json"]);
    const { written, skipped } = JSON.parse(stdout);
    expect({ code, skipped }).toEqual({ code: 1, skipped: [{ what: bad, reason: expect.stringContaining("line 3") }] });
    expect(written).toMatchObject([{ path: join(good, "target.yaml") }]);
  });
});
