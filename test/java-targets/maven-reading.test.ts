import { expect, test } from "vitest";
import { whyFailed } from "../../src/languages/java/build/maven/failure.js";
import { wrapperOf } from "../../src/languages/java/build/maven/wrapper.js";
import { portableJavacOptions, portableVariables } from "../../src/languages/java/build/options.js";
import { folder } from "../support/folders.js";

const times = (count, line) => Array.from({ length: count }, (_, index) => line(index));

test("a failed build shows its first errors, and none of the warnings after them", () => {
  const log = [
    "[INFO] Compiling 3 source files",
    "[ERROR] COMPILATION ERROR : ",
    "[ERROR] src/A.java:[1,2] cannot find symbol",
    "  symbol:   class B",
    ...times(40, (line) => `[WARNING] src/C.java:[${line},1] redundant cast`),
    "  to int",
    "[ERROR] Failed to execute goal compile: Compilation failure -> [Help 1]",
    "[ERROR] src/A.java:[1,2] cannot find symbol",
    ...times(40, (line) => `[ERROR] src/C.java:[${line},1] [unchecked] unchecked call`),
    "[ERROR] Re-run Maven using the -X switch to enable full debug logging.",
  ];
  expect(whyFailed(log.join("\r\n")).split("\n")).toEqual([
    "src/A.java:[1,2] cannot find symbol",
    "  symbol:   class B",
    "Failed to execute goal compile: Compilation failure",
  ]);
});

test("a crash of javac is shown, and the goal that failed is never cut off", () => {
  const log = [
    "java.lang.StackOverflowError",
    ...times(1000, (line) => `\tat jdk.compiler/com.sun.tools.javac.comp.Attr.visit(Attr.java:${line})`),
    ...times(100, (line) => `[ERROR] src/A.java:[${line},1] wrong`),
    "[ERROR] Failed to execute goal compile",
  ];
  const lines = whyFailed(log.join("\n")).split("\n");
  expect([lines[0], lines[1], lines.at(-1)]).toEqual([
    log[0],
    "src/A.java:[0,1] wrong",
    "Failed to execute goal compile",
  ]);
  expect(lines.length).toBeLessThan(30);
});

test("a wrapper's properties are read as people save them", async () => {
  const read = (text) => wrapperOf(folder({ ".mvn/wrapper/maven-wrapper.properties": text }));
  const url = (version) => `https\\://maven.invalid/apache-maven-${version}-bin.zip`;
  const text = `\uFEFFdistributionSha256Sum=AB\r\n#distributionUrl=${url("3.5.0")}\r\ndistributionUrl = ${url("3.9.6")}\r\n`;
  expect(await read(text)).toEqual({ version: "3.9.6", sha256: "ab" });
  expect(await read("distributionUrl=https://maven.invalid/ours.zip")).toEqual({});
  expect(await wrapperOf(folder())).toBeUndefined();
});

test("checks of style are dropped from javac's options, and local paths from the tests' variables", () => {
  expect(portableJavacOptions(["-Werror", "-Xdoclint:all", "-Xlint:all", "-g"])).toEqual(["-Xlint:all", "-g"]);
  const variables = { DATA: "/built/data", OUT: "/built/target/out", JAVA_TOOL_OPTIONS: "-Da=b", TZ: "UTC" };
  expect(portableVariables(variables, "/built", ["/built/target"])).toEqual({ DATA: "/project/data", TZ: "UTC" });
});
