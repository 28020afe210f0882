import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { NATIVE_PACKAGES } from "../../src/languages/native/build/llvm.js";
import { SANDBOX_PACKAGES } from "../../src/setup/packages.js";
import { folder } from "../support/folders.js";

const SCRIPTS = {
  "dpkg-query": '/bin/cat "$here/status"',
  "apt-get": `echo "apt-get $*" >> "$here/calls"
case "$*" in *" install "*) for word; do echo "installed $word " >> "$here/status"; done ;; esac`,
  sudo: '[ "$1" = -n ] && shift\nexec "$@"',
};

/** A folder of programs that play the package tools, so that nothing is ever really installed. */
export function fakeMachine({ missing = [], status = "", scripts = {} } = {}) {
  const present = [...SANDBOX_PACKAGES, "git", ...NATIVE_PACKAGES].filter((name) => !missing.includes(name));
  const dir = folder({ status: present.map((name) => `installed ${name} \n`).join("") + status });
  for (const [name, script] of Object.entries({ ...SCRIPTS, ...scripts })) {
    if (script) writeFileSync(join(dir, name), `#!/bin/sh\nhere="\${0%/*}"\n${script}\n`, { mode: 0o755 });
  }
  const calls = join(dir, "calls");
  return {
    dir,
    env: { PATH: `${dir}:${process.env.PATH}` },
    calls: () => (existsSync(calls) ? readFileSync(calls, "utf8").trim().split("\n") : []),
  };
}
