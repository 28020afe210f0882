// What the go command says of packages.

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// listed is a package as `go list` prints it.
type listed struct {
	ImportPath, Name, Dir, Export                string
	Standard                                     bool
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	Imports, TestImports, XTestImports           []string
	Module                                       *struct{ Path, GoVersion string }
}

func goCommand(dir string, arguments ...string) *exec.Cmd {
	command := exec.Command("go", arguments...)
	command.Dir = filepath.Join(projectDir, dir)
	return command
}

// list goes on past a package with an error. Its tests then fail with the compiler's own words.
func list(module string, arguments ...string) []listed {
	command := goCommand(module, append([]string{"list", "-e", "-json"}, arguments...)...)
	var problems bytes.Buffer
	command.Stderr = &problems
	printed, err := command.Output()
	if err != nil && len(printed) == 0 {
		stop(fmt.Errorf("%sgo list in %s: %w", problems.String(), filepath.Join(module, "go.mod"), err))
	}
	var packages []listed
	for decoder := json.NewDecoder(bytes.NewReader(printed)); decoder.More(); {
		var next listed
		stop(decoder.Decode(&next))
		packages = append(packages, next)
	}
	return packages
}

func (p listed) allImports() []string {
	return slices.Concat(p.Imports, p.TestImports, p.XTestImports)
}

func sortedSet(texts []string) []string {
	return slices.Compact(append([]string{}, slices.Sorted(slices.Values(texts))...))
}

type surveyRequest struct {
	// Modules are the folders with a go.mod.
	Modules []string
}

type surveyReply struct {
	// Imports has the packages that each module takes from the standard library and from its dependencies.
	Imports map[string][]string `json:"imports"`
	UsesCgo bool                `json:"usesCgo"`
}

func survey(job surveyRequest) surveyReply {
	reply := surveyReply{Imports: map[string][]string{}}
	for _, module := range job.Modules {
		var foreign []string
		for _, p := range list(module, "-deps", "-test", "./...") {
			reply.UsesCgo = reply.UsesCgo || (!p.Standard && len(p.CgoFiles) > 0)
			isOwn := strings.HasPrefix(p.Dir+"/", projectDir+"/") && !strings.Contains(p.Dir, "/vendor/")
			// A package that is compiled anew for a test has the test's name after a space.
			if p.Dir != "" && !isOwn && !strings.Contains(p.ImportPath, " ") && p.ImportPath != "runtime/cgo" {
				foreign = append(foreign, p.ImportPath)
			}
		}
		reply.Imports[module] = sortedSet(foreign)
	}
	return reply
}

// moduleImporter gives the type checker the compiled, clean packages that one module can import.
type moduleImporter struct {
	types.Importer
	module string
	// compiled has each package's file in the build cache. It is empty for one that does not compile.
	compiled map[string]string
}

var importers = map[string]*moduleImporter{}

func importerOf(module string) *moduleImporter {
	if importers[module] == nil {
		made := &moduleImporter{module: module, compiled: map[string]string{}}
		made.Importer = importer.ForCompiler(token.NewFileSet(), "gc", made.open)
		importers[module] = made
	}
	return importers[module]
}

func (m *moduleImporter) open(path string) (io.ReadCloser, error) {
	m.compile([]string{path})
	if m.compiled[path] == "" {
		return nil, errors.New("it is missing, or does not compile")
	}
	return os.Open(m.compiled[path])
}

func (m *moduleImporter) compile(paths []string) {
	missing := slices.DeleteFunc(sortedSet(paths), func(path string) bool {
		_, isKnown := m.compiled[path]
		return isKnown || path == "C"
	})
	if len(missing) == 0 {
		return
	}
	for _, path := range missing {
		m.compiled[path] = ""
	}
	for _, p := range list(m.module, append([]string{"-export", "--"}, missing...)...) {
		m.compiled[p.ImportPath] = p.Export
	}
}
