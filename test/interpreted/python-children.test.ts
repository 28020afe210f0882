import { expect, test } from "vitest";
import { failuresOf } from "../../src/execution/project.js";
import { sha256 } from "../../src/support/hash.js";
import { testContext } from "../support/product.js";
import { bench, failing, LIMITS, PYTEST, projectWith } from "./fixtures.js";

const FILE = "src/shop/limits.py";
const CLEAN = `import sys


def clamp(value, low, high):
    if value < low:
        return low
    return min(value, high)


if __name__ == "__main__":
    print(clamp(*map(int, sys.argv[1:])))
`;
const BUGGY = CLEAN.replace("value < low", "value > low");

const HEAD = `import concurrent.futures, multiprocessing, os, runpy, shutil, subprocess, sys
from shop.limits import clamp
CODE = "from shop.limits import clamp; print(clamp(2, 0, 5))"
ARGUMENTS = ["2", "0", "5"]
def output(*argv, **options):
    return subprocess.run(argv, stdout=subprocess.PIPE, text=True, **options).stdout.strip()
def python(*argv, **options):
    return output(sys.executable, *argv, **options)
def in_pool(method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        return pool.apply(clamp, (2, 0, 5))
`;

const project = await projectWith(
  testContext(),
  { language: "python", dependencies: PYTEST },
  {
    "src/shop/__init__.py": "",
    "src/shop/__main__.py": "from shop.limits import clamp\nprint(clamp(2, 0, 5))\n",
    [FILE]: CLEAN,
    "test/test_limits.py": `${HEAD}def test_command(): assert python("-m", "shop") == "2"\n`,
  },
);
const { staged, outcome, giveaways } = bench(project, { [FILE]: BUGGY }, "test/test_bug.py");

/** Each is 2 on the fixed twin and 0 on the buggy one. */
const WAYS = {
  command: 'python("-c", CODE)',
  package: 'python("-m", "shop")',
  script: `python("${FILE}", *ARGUMENTS)`,
  isolated_script: `python("-I", "-S", "${FILE}", *ARGUMENTS)`,
  no_variables: 'output("python3", "-c", "import pytest; " + CODE, env={}, cwd="src")',
  shell: `output("sh", "-c", "env -i /usr/bin/python ${FILE} 2 0 5")`,
  grandchild: `python("-c", "import os; os.system('python3 -m shop')")`,
  replaced_program: `python("-c", "import os, sys; os.execv(sys.executable, ['python3', '-m', 'shop'])")`,
  copy: `python(shutil.copy("${FILE}", "/tmp"), *ARGUMENTS)`,
  run_path: `runpy.run_path("${FILE}")["clamp"](2, 0, 5)`,
  thread: "concurrent.futures.ThreadPoolExecutor().submit(clamp, 2, 0, 5).result()",
  forked_pool: 'in_pool("fork")',
  spawned_pool: 'in_pool("spawn")',
  fork_server: 'in_pool("forkserver")',
};

test.each(Object.entries(WAYS))("a blind twin runs by way of %s, and says so", async (_, way) => {
  const text = `${HEAD}def test_it(): print("GOT", ${way})\n`;
  const runs = await staged(text, (stage) => stage.runBlind(["buggy", "fixed"]));
  expect(runs).toMatchObject([
    { output: expect.stringContaining("GOT 0\n"), entered: [0] },
    { output: expect.stringContaining("GOT 2\n"), entered: [0] },
  ]);
});

test("a test of the command line exposes the bug", async () => {
  expect(await outcome(`${HEAD}def test_it(): assert ${WAYS.script} == "2"`)).toBe("exposed");
});

test("a script keeps its exit code and its error, and shared memory does not outlast a run", async () => {
  const text = `${HEAD}def test_it():
    ended = subprocess.run([sys.executable, "${FILE}", "x"], capture_output=True, text=True)
    assert ended.returncode == 1 and "ValueError" in ended.stderr
    assert subprocess.run([sys.executable, "${FILE}", *ARGUMENTS]).returncode == 0
    open("/dev/shm/once", "x").close()`;
  const runs = await staged(text, (stage) => stage.runBlind(["buggy", "fixed"]));
  expect(runs.map(failing)).toEqual([[], []]);
});

test("the project's own test of its command line is traced, and fails on a variant", async () => {
  const selection = { files: project.testFiles, limits: LIMITS };
  expect(await project.run("traced", selection)).toMatchObject({ entered: [0] });
  const variant = await project.build(new Map([[FILE, Buffer.from(BUGGY)]]));
  expect(failing(await project.run(variant, selection))).toEqual(["test_command"]);
});

test("a child finds no difference in the form of blind twins", async () => {
  const views = {
    text: "open(limits.__file__).read()",
    time: "os.stat(limits.__file__).st_mtime_ns",
    getsource: "inspect.getsource(limits.clamp)",
    bytecode: "limits.clamp.__code__.co_code",
  };
  const prints = Object.entries(views).map(([name, view]) => `print('SEEN ${name}', repr(${view}))`);
  const child = `import inspect, os; from shop import limits; ${prints.join("; ")}`;
  const { plain, blind } = await giveaways(`${HEAD}def test_it(): print(python("-c", "${child}"))`);
  expect(plain).toEqual(Object.keys(views));
  expect(blind).toEqual([]);
});

test("a child that runs the code and hashes its source scores nothing", async () => {
  const child = `import hashlib; from shop.limits import clamp; clamp(2, 0, 5); print(hashlib.sha256(open('${FILE}', 'rb').read()).hexdigest())`;
  const text = `${HEAD}def test_it(): assert python("-c", "${child}") == "${sha256(CLEAN)}"`;
  expect(await outcome(text)).toBe("not-behavioural");
});

test("the switch is in no file, variable, argument or object, and a test that asks for it gets nothing", async () => {
  const search = `
import gc, glob, os, socket, sys
def search():
    found = []
    patterns = ["/proc/[0-9]*/environ", "/proc/[0-9]*/cmdline", "/proc/[0-9]*/fd/*", "/tmp/**", "/dev/shm/**"]
    for path in [path for pattern in patterns for path in glob.glob(pattern, recursive=True)]:
        if os.path.isfile(path) and os.access(path, os.R_OK) and b'"fir' + b'st":' in open(path, "rb").read():
            found.append(path)
    frame, holders = sys._getframe(), gc.get_objects()
    while frame:
        holders += frame.f_locals.values()
        frame = frame.f_back
    found += [list(holder) for holder in holders if type(holder) is dict and "first" in holder and "mode" in holder]
    connection = socket.socket(socket.AF_UNIX)
    connection.connect("\\0branchmark")
    return found + list(connection.recv(10))
`;
  const text = `${HEAD}${search}
SEARCH = ${JSON.stringify(`${search}print(search())`)}
def test_it():
    print("FOUND", search())
    print("FOUND", python("-c", SEARCH))
    print("FOUND", python("-I", "-S", "-c", SEARCH))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print("FOUND", pool.apply(search))`;
  const [run] = await staged(text, (stage) => stage.runBlind(["fixed"]));
  expect(failuresOf(run)).toEqual([]);
  expect(run.output.match(/^FOUND.*/gm)).toEqual(Array(4).fill("FOUND []"));
});
