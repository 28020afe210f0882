import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { installedGo } from "../../src/languages/go/build/installed.js";
import { readGo } from "../../src/languages/go/rewriting/dialect.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";

const go = await installedGo(testContext());

/** Runs a tool of Go's. Its cache outlives the test, since the standard library takes long to compile. */
export function goTool(cwd: string, tool: "go" | "gofmt", ...args: string[]) {
  const cache = join(process.env.BRANCHMARK_CACHE, "go-for-tests");
  const env = {
    ...process.env,
    GOROOT: go.root,
    GOCACHE: join(cache, "build"),
    GOPATH: join(cache, "path"),
    GOFLAGS: "-buildvcs=false -modcacherw",
    GOTOOLCHAIN: "local",
    CGO_ENABLED: "0",
  };
  const run = spawnSync(join(go.root, "bin", tool), args, { cwd, env, encoding: "utf8", maxBuffer: 1 << 28 });
  if (run.error) throw run.error;
  return run;
}

const MODULE = { "go.mod": "module sample\n\ngo 1.18\n" };

const filesOf = (programs: string[]) => Object.fromEntries(programs.map((text, index) => [`p${index}.go`, text]));

/** One package compiles far sooner than many, so each program's top-level names get its number. */
function numbered(program: string, index: number): string {
  const names = [...program.matchAll(/^(?:func|type|var|const) (\w+)/gm)].map(([, name]) => name);
  const { root } = readGo(program);
  const isRenamed = (word: string, at: number): boolean => names.includes(word) && !root.at(at).parent?.is("String");
  return program.replace(/\w+/g, (word, at) => (isRenamed(word, at) ? `${word}_${index}` : word));
}

/** The compiler's complaints, each with the program that it is about. */
function complaintsIn(output: string, programs: string[]): string[] {
  const lines = [...output.matchAll(/p(\d+)\.go:.*/g)];
  return lines.map(([line, index]) => `${line}\n${programs[Number(index)]}`);
}

/** What Go's compiler says about the programs, which are files of a package `sample`. */
export function compileErrorsOf(programs: string[]): string[] {
  const run = goTool(folder({ ...MODULE, ...filesOf(programs.map(numbered)) }), "go", "build", "-gcflags=-N -l");
  const complaints = complaintsIn(run.stderr, programs);
  if (complaints.length === 0 && run.status !== 0) throw new Error(`go failed: ${run.stderr}`);
  return complaints;
}

/** What gofmt would change in the programs. */
export function gofmtChangesOf(programs: string[]): string {
  const run = goTool(folder(filesOf(programs)), "gofmt", "-d", ".");
  return run.stdout + run.stderr;
}

const MAIN = `package main

import (
	"fmt"
	"regexp"
)

var number = regexp.MustCompile("_[0-9]+")

func list(values ...any) any { return values }

func show(action func() any) {
	defer func() {
		if problem := recover(); problem != nil {
			fmt.Print("panic: ", number.ReplaceAllString(fmt.Sprint(problem), ""), "; ")
		}
	}()
	fmt.Print(action(), "; ")
}

func main() {
	for _, run := range runs {
		run()
		fmt.Println()
		println("end of run")
	}
}
`;

/** Calls the `run` of each program, and returns what each gave to `show`, and what it wrote to standard error. */
export function goTranscriptsOf(programs: string[]): { shown: string[]; errors: string[] } {
  const sources = programs.map((text, index) => numbered(text.replace(/^package \w+/, "package main"), index));
  const runs = `var runs = []func(){${programs.map((_, index) => `run_${index}`).join(", ")}}\n`;
  const run = goTool(folder({ ...MODULE, ...filesOf(sources), "main.go": MAIN + runs }), "go", "run", ".");
  if (run.status !== 0) throw new Error(complaintsIn(run.stderr, programs).slice(0, 3).join("\n") || run.stderr);
  return { shown: run.stdout.split("\n").slice(0, -1), errors: run.stderr.split("end of run\n").slice(0, -1) };
}
