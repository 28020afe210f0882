package main

import (
	"encoding/json"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A go.mod with no go line is for this version.
const defaultGoVersion = "1.16"

type index struct {
	Packages  []*indexedPackage `json:"packages"`
	Functions []indexedFunction `json:"functions"`
	// Needs has, for each test file, the others that it cannot do without.
	Needs map[string][]string `json:"needs"`
	// Tests has the names of the tests in each file that has any.
	Tests map[string][]string `json:"tests"`
	// Enums are the types of which several constants are declared, as PACKAGE.TYPE.
	Enums []string `json:"enums"`
	// Unreadable are the production files that cannot be parsed.
	Unreadable []string `json:"unreadable"`
}

type indexedPackage struct {
	Path       string `json:"path"`
	Name       string `json:"name"`
	Dir        string `json:"dir"`
	Module     string `json:"module"`
	ModulePath string `json:"modulePath"`
	GoVersion  string `json:"goVersion"`
	// IsTestSupport is for a package that only helps the tests of others. It is neither traced nor watched.
	IsTestSupport bool `json:"isTestSupport"`
	// Files are the Go files that the build takes, without tests and those that use cgo.
	Files     []string `json:"files"`
	CgoFiles  []string `json:"cgoFiles"`
	Generated []string `json:"generated"`
	Imports   []string `json:"imports"`
}

type indexedFunction struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	LastLine int    `json:"lastLine"`
}

// storedIndex is what an earlier builder answered for this project.
var storedIndex = sync.OnceValue(func() *index {
	stored := &index{}
	stop(json.Unmarshal(must(os.ReadFile(indexFile)), stored))
	return stored
})

func (all *index) packageIn(dir string) *indexedPackage {
	at := slices.IndexFunc(all.Packages, func(p *indexedPackage) bool { return p.Dir == dir })
	if at < 0 {
		return nil
	}
	return all.Packages[at]
}

func indexProject(job surveyRequest) *index {
	all := &index{
		Packages:   []*indexedPackage{},
		Functions:  []indexedFunction{},
		Needs:      map[string][]string{},
		Tests:      map[string][]string{},
		Enums:      []string{},
		Unreadable: []string{},
	}
	for _, module := range job.Modules {
		packages := list(module, "./...")
		var wanted []string
		for _, p := range packages {
			wanted = append(wanted, p.allImports()...)
		}
		importerOf(module).compile(wanted)
		for _, p := range packages {
			// In a workspace, one module's folder can hold another.
			if p.Module != nil && all.packageIn(must(filepath.Rel(projectDir, p.Dir))) == nil {
				all.add(module, p)
			}
		}
	}
	compileProbes(job.Modules[0])
	return all
}

func (all *index) add(module string, found listed) {
	dir := must(filepath.Rel(projectDir, found.Dir))
	inDir := func(names []string) []string {
		paths := []string{}
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
		return paths
	}
	p := &indexedPackage{
		Path:          found.ImportPath,
		Name:          found.Name,
		Dir:           dir,
		Module:        module,
		ModulePath:    found.Module.Path,
		GoVersion:     found.Module.GoVersion,
		IsTestSupport: strings.Contains(dir, "test") && slices.Contains(found.Imports, "testing"),
		Files:         inDir(found.GoFiles),
		CgoFiles:      inDir(found.CgoFiles),
		Generated:     []string{},
		Imports:       sortedSet(found.Imports),
	}
	if p.GoVersion == "" {
		p.GoVersion = defaultGoVersion
	}
	all.Packages = append(all.Packages, p)

	set := token.NewFileSet()
	var production []*source
	for _, path := range slices.Concat(p.Files, p.CgoFiles) {
		file, err := parse(set, path, read(nil, path))
		production = append(production, file)
		if err != nil {
			all.Unreadable = append(all.Unreadable, path)
		} else if !p.IsTestSupport && slices.Contains(p.Files, path) {
			all.addFunctions(p, file)
		}
	}
	parseTests := func(names []string) []*source {
		var parsed []*source
		for _, path := range inDir(names) {
			// The compiler will say what is wrong with it.
			file, _ := parse(set, path, read(nil, path))
			parsed = append(parsed, file)
			for _, test := range file.tests() {
				all.Tests[path] = append(all.Tests[path], test.name)
			}
		}
		return parsed
	}
	checked := all.addNeeds(p, set, production, parseTests(found.TestGoFiles), parseTests(found.XTestGoFiles))
	all.Enums = append(all.Enums, enumsOf(checked)...)
}

func (all *index) addFunctions(p *indexedPackage, file *source) {
	if ast.IsGenerated(file.tree) {
		p.Generated = append(p.Generated, file.path)
	}
	for _, each := range file.functions() {
		first, last := file.line(each.signature.Pos()), file.line(each.body.Rbrace)
		all.Functions = append(all.Functions, indexedFunction{each.name, file.path, first, last})
	}
}

func enumsOf(checked *types.Package) []string {
	var enums []string
	constants := map[*types.TypeName]int{}
	for _, name := range checked.Scope().Names() {
		constant, isConstant := checked.Scope().Lookup(name).(*types.Const)
		if !isConstant {
			continue
		}
		if named, isNamed := constant.Type().(*types.Named); isNamed && named.Obj().Pkg() == checked {
			constants[named.Obj()]++
			if constants[named.Obj()] == 2 {
				enums = append(enums, checked.Path()+"."+named.Obj().Name())
			}
		}
	}
	return enums
}
