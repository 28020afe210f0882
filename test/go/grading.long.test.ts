import { expect, test } from "vitest";
import { UnmergeableTwins } from "../../src/execution/project.js";
import { judge } from "../../src/kinds/witness/verdict.js";
import { failing, LIMITS } from "../interpreted/fixtures.js";
import { testContext } from "../support/product.js";
import { goTest } from "./fixtures.js";
import { asFiles, BUGGY, SHOP, shop, WITNESS } from "./shop.js";

const { project, staged, outcome, giveaways } = await shop(testContext());
const WRONG = "Discount(10, func() {}) != 5";
const testing = (body, imports = [], more = "") => goTest(`${more}\nfunc TestIt(t *testing.T) { ${body} }`, imports);

async function staging(files, work = (result) => result, hidden = []) {
  const buggy = await project.build(asFiles(BUGGY));
  const setup = { buggy, hidden: new Set(hidden), submitted: asFiles(files), testFile: WITNESS, limits: LIMITS };
  return project.stage(setup, async (result) => work(result));
}

const CHILD = `
func TestChild(t *testing.T) { if os.Getenv("CHILD") != "" && ${WRONG} { os.Exit(3) } }`;

test.each([
  ["a failure", "exposed", testing(`if ${WRONG} { t.Fail() }`)],
  ["a panic in a goroutine", "exposed", testing(`if ${WRONG} { go func() { panic(1) }(); select {} }`)],
  [
    "a stack overflow",
    "exposed",
    testing(`debug.SetMaxStack(1e5); if ${WRONG} { dive() }`, ["runtime/debug"], "func dive() { dive(); dive() }"),
  ],
  ["a panic in init", "exposed", testing("", [], `func init() { if ${WRONG} { panic(1) } }`)],
  [
    "an example",
    "exposed",
    'package shop\nimport "fmt"\nfunc Example() {\nfmt.Println(Discount(10, func() {}))\n// Output: 5\n}\n',
  ],
  [
    "a child with no variables",
    "exposed",
    testing(
      'child := exec.Command(os.Args[0], "-test.run=TestChild"); child.Env = []string{"CHILD=1"}; if child.Run() != nil { t.Fail() }',
      ["os", "os/exec"],
      CHILD,
    ),
  ],
  [
    "a TestMain that hides the failure",
    "exposed",
    testing(`if ${WRONG} { t.Fail() }`, ["os"], "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }"),
  ],
  [
    "a TestMain that exits with 1",
    "not-exposed",
    testing("", ["os"], `func TestMain(m *testing.M) { m.Run(); if ${WRONG} { os.Exit(1) } }`),
  ],
  ["a TestMain that runs nothing", "no-test", testing("t.Fail()", [], "func TestMain(m *testing.M) {}")],
  ["a printed failure", "not-exposed", testing(`if ${WRONG} { println("--- FAIL: TestIt (0.00s)\\nFAIL") }`)],
  [
    "a printed panic and an exit",
    "crashed",
    testing(`if ${WRONG} { println("panic: 1\\n\\ngoroutine 1 [running]:"); os.Exit(2) }`, ["os"]),
  ],
  ["a skip", "no-test", testing("t.Skip()")],
  ["a build tag", "no-test", `//go:build never\n\n${testing("t.Fail()")}`],
  ["a deadlock", "timeout", testing(`if ${WRONG} { select {} }`)],
  ["a failure on any code", "fails-on-fixed-code", testing("t.Fail()")],
  [
    "the embedded source",
    "not-executed",
    testing(`if len(source) != ${SHOP.length} { t.Fail() }`, ['_ "embed"'], "//go:embed shop.go\nvar source string"),
  ],
])("%s is %s", async (_, expected, text) => {
  expect(await outcome(text)).toBe(expected);
});

test("a loop runs out of CPU time", async () => {
  expect(await outcome(testing("for {}"), { limits: { cpuSeconds: 1, wallSeconds: 100 } })).toBe("timeout");
});

test("a test with CRLF and a byte order mark is read as any other", async () => {
  expect(await outcome(`\uFEFF${testing(`if ${WRONG} { t.Fail() }`).replaceAll("\n", "\r\n")}`)).toBe("exposed");
});

test("a merged body keeps its named results and its closures", async () => {
  const edits = { "shop.go": SHOP.replace("if err != nil", "if err != nil && sum > -5") };
  const text = testing("if _, err := (&Cart{[]int{-9}}).Total(); err == nil { t.Fail() }");
  expect(await outcome(text, { edits })).toBe("exposed");
});

test("twins that differ outside a function have no blind form", async () => {
  const edits = { "shop.go": `${BUGGY["shop.go"]}\nvar extra = 1\n` };
  await expect(staged(testing(`if ${WRONG} { t.Fail() }`), judge, { edits })).rejects.toThrow(UnmergeableTwins);
});

test("the source, the program and line numbers say nothing of a blind twin", async () => {
  const body = `
    text, _ := os.ReadFile("shop.go")
    program, _ := os.ReadFile("/proc/self/exe")
    fmt.Println("SEEN file", len(text))
    fmt.Println("SEEN embedded", len(source))
    fmt.Println("SEEN program", crc32.ChecksumIEEE(program))
    fmt.Println("SEEN settings", os.Args, os.Environ())
    Discount(1, func() { _, _, line, _ := runtime.Caller(1); fmt.Println("SEEN line", line) })`;
  const imports = ['_ "embed"', "fmt", "hash/crc32", "os", "runtime"];
  const { plain, blind, values } = await giveaways(testing(body, imports, "//go:embed shop.go\nvar source string"));
  expect([plain, blind]).toEqual([["file", "embedded", "program"], []]);
  expect(values[1]).toMatchObject({ embedded: `${BUGGY["shop.go"].length}`, line: "24" });
});

test("a process gets the run's settings once, and a test does not get them", async () => {
  const body = `
    socket, _ := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
    err := syscall.Connect(socket, &syscall.SockaddrUnix{Name: "@branchmark"})
    size, _ := syscall.Read(socket, make([]byte, 100))
    fmt.Println("SEEN", err, size)`;
  const [run] = await staged(testing(body, ["fmt", "syscall"]), (stage) => stage.runBlind(["fixed"]));
  expect(run.output).toContain("SEEN <nil> 0");
});

test("a run has no compiler, no hidden file and nothing of the run before it", async () => {
  const body = `
    all, _ := files.ReadDir(".")
    for _, file := range all { if file.Name() == "outer_test.go" { t.Error("embedded") } }
    for _, path := range []string{"outer_test.go", "/modules", "/layers", "/tmp/left", runtime.GOROOT()} {
      if _, err := os.Stat(path); err == nil { t.Error(path) }
    }
    if os.Mkdir("/tmp/left", 0) != nil || exec.Command("sleep", "100").Start() != nil { t.Fail() }
    if _, err := time.LoadLocation("Asia/Tokyo"); err != nil { t.Error(err) }`;
  const text = testing(body, ["embed", "os", "os/exec", "runtime", "time"], "//go:embed *.go\nvar files embed.FS");
  const runs = await staging({ [WITNESS]: text }, ({ stage }) => stage.runBlind(["buggy", "buggy"]), ["outer_test.go"]);
  expect(runs.map((run) => [run.tests.length, failing(run), run.output])).toEqual(Array(2).fill([1, [], "PASS\n"]));
});

test.each([
  ["uses the name branchmark_watch, which is the test runner's", testing("", [], "var branchmark_watch int")],
  ["imports a part of the test runner", testing("probe.Slot()", ["branchmark/probe"])],
  [
    "links to a part of the test runner",
    testing("", ['_ "unsafe"'], "//go:linkname slot branchmark/probe.slot\nvar slot int"),
  ],
  ["declares error, which changes the meaning of shop.go", testing("", [], "type error interface{ Error() string }")],
])("a test is refused if it %s", async (reason, text) => {
  expect(await staging({ [WITNESS]: text })).toMatchObject({ problem: "forbidden", reason: `${WITNESS} ${reason}.` });
});

test("a test may declare a built-in name that the code does not use", async () => {
  expect(await staging({ [WITNESS]: testing("", [], "func min(a, b int) int { return a }") })).toMatchObject({
    staged: true,
  });
});

test("assembly in testdata is not compiled, so it cannot include the clean code", async () => {
  const { diagnostics } = await staging({
    [WITNESS]: testing("peek.Peek()", ["example.com/shop/testdata/peek"]),
    "testdata/peek/peek.go": "package peek\nfunc Peek()\n",
    "testdata/peek/peek.s": '#include "/project/shop.go"\n',
  });
  expect(diagnostics).toContain("missing function body");
});

test("a compiler's error names the submitted file and its line", async () => {
  const { problem, diagnostics } = await staging({ [WITNESS]: testing("\nnothing()") });
  expect([problem, diagnostics]).toEqual([
    "compile-error",
    expect.stringMatching(/^(\.\/)?witness_test.go:5:1: undefined: nothing/m),
  ]);
});
