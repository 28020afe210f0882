// Says whether edited code compiles. The type checker does that in a tenth of the compiler's time.

package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const mostErrors = 10

type checkReply struct {
	Diagnostics string `json:"diagnostics,omitempty"`
	ChangesAPI  bool   `json:"changesApi"`
}

// checked is what matters of one version of a package.
type checked struct {
	errors []types.Error
	api    []string
}

var cleanPackages = map[*indexedPackage]checked{}

func check(edits files) checkReply {
	var reply checkReply
	var packages []*indexedPackage
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		p := storedIndex().packageIn(filepath.Dir(path))
		if p == nil || !slices.Contains(p.Files, path) {
			return checkReply{Diagnostics: path + " is not one of the project's source files."}
		}
		if !slices.Contains(packages, p) {
			packages = append(packages, p)
		}
	}
	for _, p := range packages {
		edited, err := checkPackage(p, edits)
		if err != nil {
			return checkReply{Diagnostics: err.Error()}
		}
		if _, isKnown := cleanPackages[p]; !isKnown {
			cleanPackages[p], _ = checkPackage(p, nil)
		}
		clean := cleanPackages[p]
		if problems := newErrors(edited, clean); len(problems) > 0 {
			return checkReply{Diagnostics: strings.Join(problems[:min(len(problems), mostErrors)], "\n")}
		}
		for _, entry := range clean.api {
			_, isKept := slices.BinarySearch(edited.api, entry)
			reply.ChangesAPI = reply.ChangesAPI || !isKept
		}
	}
	return reply
}

// The type checker does not know what cgo generates, so it can find fault with the clean code too.
func newErrors(edited, clean checked) []string {
	var problems []string
	for _, problem := range edited.errors {
		if !slices.ContainsFunc(clean.errors, func(old types.Error) bool { return old.Msg == problem.Msg }) {
			problems = append(problems, problem.Error())
		}
	}
	return problems
}

func checkPackage(p *indexedPackage, edits files) (checked, error) {
	set := token.NewFileSet()
	var sources []*source
	var imports []string
	for _, path := range slices.Concat(p.Files, p.CgoFiles) {
		file, err := parse(set, path, read(edits, path))
		if err != nil {
			return checked{}, err
		}
		sources = append(sources, file)
		imports = append(imports, file.imports()...)
	}
	importerOf(p.Module).compile(imports)
	made, errors := typeCheck(p, p.Path, importerOf(p.Module), set, sources, nil)
	return checked{errors, apiOf(made)}, nil
}

func typeCheck(
	p *indexedPackage, path string, imports types.Importer, set *token.FileSet, sources []*source, info *types.Info,
) (*types.Package, []types.Error) {
	var errors []types.Error
	config := types.Config{
		GoVersion:   "go" + p.GoVersion,
		FakeImportC: true,
		Importer:    imports,
		Sizes:       types.SizesFor("gc", runtime.GOARCH),
		Error:       func(err error) { errors = append(errors, err.(types.Error)) },
	}
	var trees []*ast.File
	for _, file := range sources {
		trees = append(trees, file.tree)
	}
	made, _ := config.Check(path, set, trees, info)
	return made, errors
}

// apiOf describes each exported name, method and field.
func apiOf(p *types.Package) []string {
	var api []string
	add := func(owner string, member types.Object) {
		if member.Exported() {
			api = append(api, owner+types.ObjectString(member, nil))
		}
	}
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		named, isNamed := object.Type().(*types.Named)
		if !isNamed || named.Obj() != object {
			add("", object)
			continue
		}
		for at := range named.NumMethods() {
			add("", named.Method(at))
		}
		record, isStruct := named.Underlying().(*types.Struct)
		if !isStruct {
			add("", object)
		} else if object.Exported() {
			api = append(api, name)
			for at := range record.NumFields() {
				add(name+" ", record.Field(at))
			}
		}
	}
	return sortedSet(api)
}
