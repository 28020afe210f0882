import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Sandbox } from "../../src/core/sandbox.js";
import { exec } from "../../src/sandbox/exec.js";
import { BranchmarkError } from "../../src/support/errors.js";
import { makeDir, writeReadable } from "../../src/support/files.js";
import { GiB, KiB, MiB } from "../../src/support/units.js";
import { folder } from "../support/folders.js";

const LIMITS = { wallSeconds: 120, memoryBytes: 512 * MiB, processes: 64, fileBytes: 64 * MiB };
const SUCCESS = { ended: "exited", code: 0 };

/** A folder whose parent only its owner may enter. */
async function privateFolder(files = {}) {
  const parent = folder();
  chmodSync(parent, 0o700);
  const dir = await makeDir(join(parent, "with space"));
  for (const [name, text] of Object.entries(files)) await writeReadable(join(dir, name), text);
  return dir;
}

function hostProcessesNamed(name) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "latin1").startsWith(name);
    } catch {
      return false;
    }
  });
}

/** A script that starts two sleepers, one of them detached and deaf to signals, and goes on once both run. */
function sleepers(name) {
  return `(exec -a ${name} sleep 1000) &
    python3 -c 'import os, signal
os.setsid()
for s in signal.SIGTERM, signal.SIGHUP: signal.signal(s, signal.SIG_IGN)
os.execvp("sleep", ["${name}", "1000"])' &
    until [ "$(grep -las ^${name} /proc/[0-9]*/cmdline | wc -l)" = 2 ]; do sleep 0.01; done
    echo started`;
}

/** What every Sandbox back end must do. */
export function describeSandbox(name: string, makeSandbox: () => Sandbox | Promise<Sandbox>) {
  let sandbox: Sandbox | Promise<Sandbox> | undefined;
  const backEnd = () => (sandbox ??= makeSandbox());
  const command = (argv, { limits, ...rest } = {}) => ({
    argv,
    root: "agent",
    limits: { ...LIMITS, ...limits },
    ...rest,
  });
  const run = async (argv, options) => exec(await backEnd(), command(argv, options));
  const bash = (script, options) => run(["bash", "-c", script], options);
  const python = (script, options) => run(["python3", "-c", script], options);
  const printed = async (script, options) => {
    const { stdout, stderr, ...ending } = await bash(script, options);
    expect({ ...ending, stderr: stderr.text }).toEqual({ ...SUCCESS, stderr: "" });
    return stdout.text;
  };

  describe(`${name}: commands`, () => {
    test.each([0, 1, 42, 127, 255])("reports exit code %i", async (code) => {
      expect(await bash(`exit ${code}`)).toMatchObject({ ended: "exited", code });
    });

    test("reports death by a signal as a shell does", async () => {
      expect(await bash("kill -SEGV $$")).toMatchObject({ ended: "exited", code: 139 });
    });

    test("a missing program is the command's own failure", async () => {
      expect(await run(["no-such-program"])).toMatchObject({ ended: "exited", code: 127 });
    });

    test("passes arguments as they are", async () => {
      const words = ["a b", "", "$HOME", "'\"", "*", "--help", "x=y", "line\nbreak"];
      expect((await run(["printf", "[%s]", ...words])).stdout.text).toBe(words.map((word) => `[${word}]`).join(""));
    });

    test("keeps stdout and stderr apart", async () => {
      const { stdout, stderr } = await bash("echo out; echo err >&2");
      expect([stdout.text, stderr.text]).toEqual(["out\n", "err\n"]);
    });

    test("carries every byte value in and out", async () => {
      const stdin = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 256));
      expect((await run(["cat"], { stdin, outputBytes: MiB })).stdout.bytes.equals(stdin)).toBe(true);
    });

    test("closes stdin when there is none, and bears a command that does not read it", async () => {
      expect(await printed("wc -c")).toBe("0\n");
      expect(await run(["true"], { stdin: Buffer.alloc(8 * MiB) })).toMatchObject(SUCCESS);
    });

    test("shows invalid UTF-8 as replacement characters", async () => {
      expect(await printed(String.raw`printf 'a\xff\xc3b'`)).toBe("a\ufffd\ufffdb");
    });

    test("keeps both ends of a gigabyte of output, and says how much is left out", async () => {
      const { stdout } = await bash(`printf first; head -c ${GiB} /dev/zero; printf last`, { outputBytes: KiB });
      expect(stdout.size).toBe(GiB + 9);
      expect(stdout.bytes).toHaveLength(KiB);
      expect(stdout.text).toMatch(new RegExp(`^first\\0+\\n\\[${GiB + 9 - KiB} bytes left out\\]\\n\\0+last$`));
    });

    test("talks to a resident process until it is killed", async () => {
      const child = await (await backEnd()).spawn(command(["cat"], { limits: { wallSeconds: undefined } }));
      child.stderr.resume();
      for (const word of ["one", "two"]) {
        child.stdin.write(word);
        expect(String(await once(child.stdout, "data"))).toBe(word);
      }
      child.kill();
      expect(await child.ending).toEqual({ ended: "killed" });
    });
  });

  describe.each(["agent", "toolchain"])(`${name}: isolation in the %s root`, (root) => {
    test("cannot reach a server on the host's loopback", async () => {
      let connections = 0;
      const server = createServer((socket) => {
        connections++;
        socket.destroy();
      });
      onTestFinished(() => void server.close());
      await once(server.listen(0, "127.0.0.1"), "listening");
      const { stderr } = await python(
        `import socket; socket.socket().connect(("127.0.0.1", ${server.address().port}))`,
        { root },
      );
      expect(stderr.text).toMatch(/Connection refused|unreachable/);
      expect(connections).toBe(0);
    });

    test("sees the variables it is given, and none of the host's", async () => {
      process.env.HOST_ONLY = "host secret";
      onTestFinished(() => void delete process.env.HOST_ONLY);
      const seen = await printed("env; cat /proc/*/environ 2>/dev/null; true", { root, env: { GIVEN: "a b=$c" } });
      expect(seen).toContain("GIVEN=a b=$c\n");
      expect(seen).not.toContain("host secret");
      expect(seen).not.toContain(process.env.HOME);
    });

    test("a command's variables do not reach the programs that confine it", async () => {
      const host = await privateFolder();
      await writeReadable(join(host, "mine"), "#!/bin/sh\necho mine\n", 0o755);
      const options = { root, mounts: [{ host, path: "/tools" }], env: { PATH: "/tools" } };
      expect((await run(["mine"], options)).stdout.text).toBe("mine\n");
    });

    test("sees no host file", async () => {
      const secret = join(await privateFolder({ secret: "x" }), "secret");
      expect((await run(["cat", secret], { root })).stderr.text).toContain("No such file");
    });

    test("is not root and has no capabilities", async () => {
      expect(await printed("id -u", { root })).toMatch(/^[1-9]\d*\n$/);
      expect(await printed("grep CapEff /proc/self/status", { root })).toMatch(/^CapEff:\s+0+\n$/);
    });

    test("starts in a /tmp that is empty for each command", async () => {
      expect(await printed("pwd; touch left; ls -A", { root })).toBe("/tmp\nleft\n");
      expect(await printed("ls -A /tmp", { root })).toBe("");
    });

    test("can write nowhere but /tmp", async () => {
      // Devices keep no data, and only the kernel makes files in /proc and /dev/pts.
      const search =
        "find / -maxdepth 3 -path /proc -prune -o -path /dev/pts -prune -o -writable ! -type l -printf '%M %p\\n'";
      expect(await printed(`${search} 2>/dev/null | grep -v ^c | cut -d' ' -f2`, { root })).toBe("/tmp\n");
    });
  });

  describe(`${name}: roots`, () => {
    test("an agent has Python with the modules that build binary inputs", async () => {
      const script = "import struct, zlib; print(zlib.decompress(zlib.compress(struct.pack('>H', 0x6869))).decode())";
      expect((await python(script)).stdout.text).toBe("hi\n");
    });

    test("an agent has no copy of SQLite", async () => {
      expect((await python("import sqlite3")).stderr.text).toContain("ModuleNotFoundError");
      expect(await printed("find /usr -name 'libsqlite*'")).toBe("");
    });

    test("an agent has working text tools", async () => {
      expect(await printed("printf 'b 2\\na é\\n' | sort | awk '{print $2}' | sed 1q | gzip | zcat | wc -m")).toBe(
        "2\n",
      );
    });

    test("an agent has no compiler, header or changelog", async () => {
      expect(await printed("command -v cc gcc clang clang-19 as ld make git gdb apt; true")).toBe("");
      expect(await printed("ls -d /usr/share/doc /usr/include /usr/lib/llvm* 2>/dev/null; true")).toBe("");
    });

    test("the toolchain compiles and runs a program", async () => {
      const options = { root: "toolchain", stdin: '#include <stdio.h>\nint main(void) { puts("built"); }' };
      expect(await printed("/usr/lib/llvm-19/bin/clang -x c - -o program && ./program", options)).toBe("built\n");
    });
  });

  describe(`${name}: mounts`, () => {
    test("a read-only mount can be read and not changed", async () => {
      const host = await privateFolder({ "a file": "kept" });
      const options = { mounts: [{ host, path: "/deep/er/my data" }], cwd: "/deep/er/my data" };
      expect(await printed("cat 'a file'", options)).toBe("kept");
      expect(await bash("echo x > 'a file' || touch new || rm 'a file'", options)).toMatchObject({ code: 1 });
      expect(readdirSync(host)).toEqual(["a file"]);
      expect(readFileSync(join(host, "a file"), "utf8")).toBe("kept");
    });

    test("a writable mount keeps changes", async () => {
      const host = await privateFolder({ old: "one " });
      const options = { mounts: [{ host, path: "/my work", writable: true }], cwd: "/my work" };
      await printed("printf two >> old; mkdir sub; printf new > sub/new", options);
      expect(readFileSync(join(host, "old"), "utf8")).toBe("one two");
      expect(readFileSync(join(host, "sub/new"), "utf8")).toBe("new");
    });

    test("what the host adds to a writable mount between commands can be changed too", async () => {
      const host = await privateFolder();
      const options = { mounts: [{ host, path: "/work", writable: true }], cwd: "/work" };
      await printed("true", options);
      await writeReadable(join(host, "sub/later"), "one ");
      expect(await printed("printf two >> sub/later; touch sub/new; cat sub/later", options)).toBe("one two");
    });

    test("a read-only mount can lie inside a writable one", async () => {
      const [work, source] = [await privateFolder(), await privateFolder({ code: "text" })];
      const mounts = [
        { host: work, path: "/workspace", writable: true },
        { host: source, path: "/workspace/sub/source" },
      ];
      const script = "cat sub/source/code; touch mine; ! touch sub/source/new 2>/dev/null";
      expect(await printed(script, { mounts, cwd: "/workspace" })).toBe("text");
      expect([existsSync(join(work, "mine")), readdirSync(source)]).toEqual([true, ["code"]]);
    });

    test("a single file, and /tmp itself, can be mounted", async () => {
      const [tmp, files] = [await privateFolder(), await privateFolder({ input: "bytes" })];
      const mounts = [
        { host: tmp, path: "/tmp", writable: true },
        { host: join(files, "input"), path: "/in/input" },
      ];
      await printed("cp /in/input copy", { mounts });
      expect(readFileSync(join(tmp, "copy"), "utf8")).toBe("bytes");
    });

    test.each([false, true])("a missing mount (writable: %s) is an error, not an exit code", async (writable) => {
      const mounts = [{ host: join(folder(), "absent"), path: "/data", writable }];
      const error = await run(["true"], { mounts }).catch((error) => error);
      expect(error).toBeInstanceOf(BranchmarkError);
      expect(error.message).toContain("absent");
    });

    test("a missing working folder is an error, not an exit code", async () => {
      await expect(run(["true"], { cwd: "/absent" })).rejects.toThrow(BranchmarkError);
    });
  });

  describe(`${name}: endings`, () => {
    test("ends with the foreground command, and leaves no background process", async () => {
      const name = randomUUID();
      expect(await printed(sleepers(name))).toBe("started\n");
      expect(hostProcessesNamed(name)).toEqual([]);
    });

    test("a timeout kills the whole tree", async () => {
      const name = randomUUID();
      expect(await bash(`${sleepers(name)}; wait`, { limits: { wallSeconds: 1 } })).toMatchObject({ ended: "timeout" });
      expect(hostProcessesNamed(name)).toEqual([]);
    });

    test("an abort kills the whole tree", async () => {
      const name = randomUUID();
      const abort = new AbortController();
      const child = await (await backEnd()).spawn(
        command(["bash", "-c", `${sleepers(name)}; wait`], { signal: abort.signal }),
      );
      child.stderr.resume();
      await once(child.stdout, "data");
      expect(hostProcessesNamed(name)).toHaveLength(2);
      abort.abort();
      expect(await child.ending).toEqual({ ended: "killed" });
      expect(hostProcessesNamed(name)).toEqual([]);
    });

    test("a signal that has already aborted stops the command", async () => {
      expect(await run(["sleep", "1000"], { signal: AbortSignal.abort() })).toMatchObject({ ended: "killed" });
    });
  });

  describe(`${name}: limits`, () => {
    test("CPU time", async () => {
      const limits = { cpuSeconds: 1, wallSeconds: undefined };
      expect(await bash("while :; do :; done", { limits })).toMatchObject({ ended: "timeout" });
    });

    test("waiting uses no CPU time", async () => {
      expect(await run(["sleep", "1.5"], { limits: { cpuSeconds: 1 } })).toMatchObject(SUCCESS);
    });

    test("the memory of one process", async () => {
      const limits = { memoryBytes: 128 * MiB };
      expect(await python(`b"x" * ${32 * MiB}`, { limits })).toMatchObject(SUCCESS);
      const { ended, stderr } = await python(`b"x" * ${256 * MiB}`, { limits });
      expect(`${ended} ${stderr.text}`).toMatch(/out-of-memory|MemoryError/);
    });

    test("the memory of several processes together", async () => {
      const hold = `python3 -c 'import time; held = b"x" * ${64 * MiB}; time.sleep(1000)'`;
      const result = await bash(`for i in 1 2 3 4; do ${hold} & done; wait`, { limits: { memoryBytes: 128 * MiB } });
      expect(result).toMatchObject({ ended: "out-of-memory" });
    });

    test("the size of /tmp", async () => {
      const script = `for i in 1 2 3 4; do head -c ${32 * MiB} /dev/zero > $i; done`;
      const { ended, stderr } = await bash(script, { limits: { memoryBytes: 64 * MiB } });
      expect(`${ended} ${stderr.text}`).toMatch(/out-of-memory|No space left/);
    });

    test("the number of processes, counted for each sandbox alone", async () => {
      const script = `import os, sys, time
started = 0
try:
    while started < 100:
        if os.fork() == 0: time.sleep(1000)
        started += 1
finally:
    print(started, flush=True)
    time.sleep(1000)`;
      for (const _ of ["first", "second, while the first is full"]) {
        const child = await (await backEnd()).spawn(command(["python3", "-c", script], { limits: { processes: 20 } }));
        onTestFinished(async () => {
          child.kill();
          await child.ending;
        });
        child.stderr.resume();
        const started = Number(await once(child.stdout, "data"));
        expect(started).toBeGreaterThan(10);
        expect(started).toBeLessThan(20);
      }
    });

    test("the size of a file", async () => {
      const { stdout } = await bash(`head -c ${4 * MiB} /dev/zero > big; wc -c < big`, { limits: { fileBytes: MiB } });
      expect(stdout.text).toBe(`${MiB}\n`);
    });
  });
}
