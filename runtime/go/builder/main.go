// The builder answers requests about a Go project, and compiles its tests. It runs none of the project's code.
// A request is a line of JSON on standard input. Its reply is a line on standard output that starts with its token.
package main

import (
	"encoding/json"
	"fmt"
	"os"
)

// Where things lie in the builder's sandbox.
const (
	projectDir = "/project"
	runtimeDir = "/runtime"
	layersDir  = "/layers"
	indexFile  = "/index/index.json"
	outDir     = "/out"
	workDir    = "/tmp/work"
)

// Paths in requests and replies are from the project's root.
type files = map[string][]byte

type request struct {
	Token string
	// A request has one of these, or none if it only asks whether this process has started.
	Survey  *surveyRequest
	Compile map[string][]string
	Index   *surveyRequest
	Check   files
	Link    *linkRequest
}

func main() {
	if len(os.Args) > 1 {
		runCompilerTool(os.Args[1:])
	}
	linkLayers()
	requests := json.NewDecoder(os.Stdin)
	for {
		var next request
		if requests.Decode(&next) != nil {
			return
		}
		fmt.Printf("%s%s\n", next.Token, must(json.Marshal(answer(next))))
	}
}

func answer(to request) any {
	switch {
	case to.Survey != nil:
		return survey(*to.Survey)
	case to.Compile != nil:
		defer saveLayer()
		for module, packages := range to.Compile {
			importerOf(module).compile(packages)
		}
	case to.Index != nil:
		defer saveLayer()
		return indexProject(*to.Index)
	case to.Check != nil:
		return check(to.Check)
	case to.Link != nil:
		return link(*to.Link)
	}
	return struct{}{}
}

// stop ends the process over an error that is no fault of an edit or a test. The caller shows what it printed.
func stop(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	stop(err)
	return value
}
