// Builds the test program of one package, from one form of the code.

package main

import (
	"go/build"
	"go/token"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type linkRequest struct {
	// Dir is the package's folder.
	Dir string
	// Form is plain, traced, blind or watched.
	Form      string
	Edits     files
	Submitted files
	Hidden    []string
	// Only is the one test file that will be run. It is empty if any may be.
	Only string
	// For the blind and watched forms, Fixed has the fixed twin's files that differ from the buggy one's.
	Fixed files
	Slots []bool
	Tags  []string
}

type linkReply struct {
	// Tests has the names of each file's tests. If there is no problem and no test, there is no program either.
	Tests       map[string][]string `json:"tests"`
	Diagnostics string              `json:"diagnostics,omitempty"`
	Forbidden   string              `json:"forbidden,omitempty"`
	Unmergeable string              `json:"unmergeable,omitempty"`
}

// linking is one request under way.
type linking struct {
	linkRequest
	overlay *overlay
	// changed has the edits and the submitted files.
	changed files
}

func link(job linkRequest) linkReply {
	l := &linking{linkRequest: job, overlay: newOverlay(), changed: files{}}
	l.layOut()
	reply := linkReply{Tests: map[string][]string{}}
	tests, err := l.parseTests()
	if err != nil {
		reply.Diagnostics = err.Error()
		return reply
	}
	helpers := l.submittedHelpers()
	for _, file := range slices.Concat(tests, helpers) {
		if _, isSubmitted := l.Submitted[file.path]; isSubmitted && reply.Forbidden == "" {
			reply.Forbidden = objectionTo(file, l.production)
		}
	}
	if reply.Forbidden != "" || len(tests) == 0 {
		return reply
	}

	skipIdleTests(tests, l.isRun)
	var imports []string
	for _, file := range slices.Concat(tests, helpers) {
		// The import also has the probe start before any code of the file.
		file.addImport(probeName, probePath, "Test")
		if l.isRun(file) && hasTestName(file.path) {
			reply.Tests[file.path] = file.reportResults()
		}
		if l.Form == "watched" {
			file.orderLoops()
		}
		l.overlay.compileInstead(file.path, file.edited())
		imports = append(imports, file.imports()...)
	}
	if err := l.changeProduction(imports); err != nil {
		reply.Unmergeable = err.Error()
		return reply
	}
	reply.Diagnostics = l.compile()
	return reply
}

func (l *linking) isRun(file *source) bool {
	return l.Only == "" || l.Only == file.path
}

func (l *linking) layOut() {
	for _, path := range l.Hidden {
		l.overlay.remove(path)
	}
	maps.Copy(l.changed, l.Edits)
	for path, text := range l.Submitted {
		if !isForeignCode(path, text) {
			l.changed[path] = text
		}
	}
	for path, text := range l.changed {
		l.overlay.write(path, text)
	}
}

// parseTests returns the test files that the package's build takes.
func (l *linking) parseTests() ([]*source, error) {
	paths := slices.Collect(maps.Keys(l.Submitted))
	entries, _ := os.ReadDir(filepath.Join(projectDir, l.Dir))
	for _, entry := range entries {
		if path := filepath.Join(l.Dir, entry.Name()); !entry.IsDir() && !slices.Contains(l.Hidden, path) {
			paths = append(paths, path)
		}
	}
	constraints := build.Default
	constraints.BuildTags = l.Tags
	constraints.OpenFile = func(path string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(string(read(l.changed, path)))), nil
	}
	var tests []*source
	for _, path := range sortedSet(paths) {
		if filepath.Dir(path) != l.Dir || !hasTestName(path) {
			continue
		}
		// A file that cannot be read as Go gets its error from the parser.
		if isTaken, err := constraints.MatchFile(l.Dir, filepath.Base(path)); !isTaken && err == nil {
			continue
		}
		file, err := parse(token.NewFileSet(), path, read(l.changed, path))
		if err != nil {
			return nil, err
		}
		tests = append(tests, file)
	}
	return tests, nil
}

// submittedHelpers are the Go files in testdata, which a test can import. One that does not parse is only data.
func (l *linking) submittedHelpers() []*source {
	var helpers []*source
	for _, path := range slices.Sorted(maps.Keys(l.Submitted)) {
		if text, isKept := l.changed[path]; isKept && filepath.Ext(path) == ".go" && !hasTestName(path) {
			if file, err := parse(token.NewFileSet(), path, text); err == nil {
				helpers = append(helpers, file)
			}
		}
	}
	return helpers
}

func (l *linking) production() []*source {
	var parsed []*source
	if p := storedIndex().packageIn(l.Dir); p != nil {
		for _, path := range p.Files {
			file, _ := parse(token.NewFileSet(), path, read(l.changed, path))
			parsed = append(parsed, file)
		}
	}
	return parsed
}

// changeProduction gives the production code its form. `imports` are those of the tests.
func (l *linking) changeProduction(imports []string) error {
	texts := maps.Clone(l.changed)
	for path, fixed := range l.Fixed {
		merged, err := merge(path, read(l.changed, path), fixed, l.Slots)
		if err != nil {
			return err
		}
		texts[path] = merged
		l.overlay.compileInstead(path, merged)
	}
	if l.Form != "traced" && l.Form != "watched" {
		return nil
	}
	for _, p := range l.reachedPackages(imports) {
		for _, path := range p.Files {
			file, err := parse(token.NewFileSet(), path, read(texts, path))
			switch {
			case err != nil || p.IsTestSupport || slices.Contains(l.Hidden, path):
			case l.Form == "watched":
				l.overlay.compileInstead(path, file.watch(p))
			default:
				file.trace(slices.IndexFunc(storedIndex().Functions, func(f indexedFunction) bool { return f.Path == path }))
				l.overlay.compileInstead(path, file.edited())
			}
		}
	}
	return nil
}

// reachedPackages are the project's packages that are part of the test program, or that an edit may have made so.
func (l *linking) reachedPackages(imports []string) []*indexedPackage {
	unseen := map[string]*indexedPackage{}
	for _, p := range storedIndex().Packages {
		unseen[p.Path] = p
		isEdited := slices.ContainsFunc(p.Files, func(path string) bool { return l.Edits[path] != nil })
		if p.Dir == l.Dir || isEdited {
			imports = append(imports, p.Path)
		}
	}
	var reached []*indexedPackage
	for at := 0; at < len(imports); at++ {
		if p := unseen[imports[at]]; p != nil {
			delete(unseen, p.Path)
			reached = append(reached, p)
			imports = append(imports, p.Imports...)
		}
	}
	return reached
}

// The compiler names a changed file by its copy.
var copyName = regexp.MustCompile(`\S*` + workDir + `/\d+\.go`)

// compile returns the compiler's words if it fails.
func (l *linking) compile() string {
	options := []string{"test", "-c", "-vet=off", "-ldflags=-s -w", "-o=" + filepath.Join(outDir, "program")}
	printed, err := goCommand(l.Dir, slices.Concat(options, l.overlay.flags(), []string{"."})...).CombinedOutput()
	if err == nil {
		return ""
	}
	paths := map[string]string{}
	for place, file := range l.overlay.Replace {
		paths[file] = strings.TrimPrefix(place, projectDir+"/")
	}
	words := copyName.ReplaceAllStringFunc(string(printed), func(name string) string {
		return paths[filepath.Join(workDir, filepath.Base(name))]
	})
	if strings.TrimSpace(words) == "" {
		return "go test: " + err.Error()
	}
	return strings.TrimSpace(words)
}
