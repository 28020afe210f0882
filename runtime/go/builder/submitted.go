// What a submitted file may not do, since it would reach past the code's behaviour.

package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// The go command hands files with these endings to other compilers, which can read any file of the builder's.
var foreignEndings = strings.Fields(`.c .cc .cpp .cxx .m .h .hh .hpp .hxx .f .F .for .f90 .s .S .sx .swig .swigcxx .syso`)

// isForeignCode is for files in testdata. Such a file is there when the test runs, and not while it is compiled.
func isForeignCode(path string, text []byte) bool {
	if filepath.Ext(path) == ".go" && !hasTestName(path) {
		file, _ := parse(token.NewFileSet(), path, text)
		return slices.Contains(file.imports(), "C")
	}
	return slices.Contains(foreignEndings, filepath.Ext(path))
}

// objectionTo says why a submitted Go file is refused, if it is. `production` are the files of its package.
func objectionTo(file *source, production func() []*source) string {
	isOurs := func(path string) bool { return path == probePath || path == watchPath }
	if slices.ContainsFunc(file.imports(), isOurs) {
		return file.path + " imports a part of the test runner."
	}
	for _, group := range file.tree.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "//go:linkname") && strings.Contains(comment.Text, "branchmark") {
				return file.path + " links to a part of the test runner."
			}
		}
	}

	// Such a name could keep the blind or the watched code from compiling.
	taken := ""
	ast.Inspect(file.tree, func(node ast.Node) bool {
		if name, isName := node.(*ast.Ident); isName && strings.HasPrefix(name.Name, "branchmark_") {
			taken = name.Name
		}
		return taken == ""
	})
	if taken != "" {
		return fmt.Sprintf("%s uses the name %s, which is the test runner's.", file.path, taken)
	}

	// A test's own `len` would take the place of the built-in one in the production code too.
	for _, name := range types.Universe.Names() {
		if file.tree.Scope == nil || file.tree.Scope.Lookup(name) == nil || !hasTestName(file.path) {
			continue
		}
		for _, other := range production() {
			for _, used := range other.tree.Unresolved {
				if used.Name == name && other.tree.Name.Name == file.tree.Name.Name {
					return fmt.Sprintf("%s declares %s, which changes the meaning of %s.", file.path, name, other.path)
				}
			}
		}
	}
	return ""
}
