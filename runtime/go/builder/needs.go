// The test files of a package are compiled together, so hiding one can break others.

package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// withTests has a package's external tests import the package as its own tests have extended it.
type withTests struct {
	types.Importer
	extended *types.Package
}

func (w withTests) Import(path string) (*types.Package, error) {
	if path == w.extended.Path() {
		return w.extended, nil
	}
	return w.Importer.Import(path)
}

// addNeeds returns the package with its own tests. Errors do not matter here, since names are resolved in spite of them.
func (all *index) addNeeds(p *indexedPackage, set *token.FileSet, production, inner, outer []*source) *types.Package {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Types: map[ast.Expr]types.TypeAndValue{}}
	imports := importerOf(p.Module)
	checked, _ := typeCheck(p, p.Path, imports, set, slices.Concat(production, inner), info)
	external, _ := typeCheck(p, p.Path+"_test", withTests{imports, checked}, set, outer, info)
	tests := slices.Concat(inner, outer)

	// Set-up serves every test of the package, and a method can serve an interface, without either being named.
	var setUp, registering, testFiles []string
	methodFiles := map[types.Object][]string{}
	for _, file := range tests {
		if len(all.Tests[file.path]) > 0 {
			testFiles = append(testFiles, file.path)
		}
		for _, declaration := range file.tree.Decls {
			if mayRegister(declaration, info) {
				registering = append(registering, file.path)
			}
			function, isFunction := declaration.(*ast.FuncDecl)
			if !isFunction {
				continue
			}
			if owner := receiverType(function); owner != nil {
				of := info.Uses[owner]
				if of != nil && (function.Name.IsExported() || isTestFile(set.File(of.Pos()))) {
					methodFiles[of] = append(methodFiles[of], file.path)
				}
			} else if function.Name.Name == "TestMain" {
				setUp = append(setUp, file.path)
			}
		}
	}

	for _, file := range tests {
		needs := slices.Concat(setUp, registering)
		// What it registers may be run by any test, and would give the bug away if it stayed when that test is hidden.
		if slices.Contains(registering, file.path) {
			needs = append(needs, testFiles...)
		}
		ast.Inspect(file.tree, func(node ast.Node) bool {
			name, _ := node.(*ast.Ident)
			used := info.Uses[name]
			if used == nil || (used.Pkg() != checked && used.Pkg() != external) {
				return true
			}
			needs = append(needs, methodFiles[used]...)
			if declaredIn := set.File(used.Pos()); isTestFile(declaredIn) {
				needs = append(needs, declaredIn.Name())
			}
			return true
		})
		all.Needs[file.path] = slices.DeleteFunc(sortedSet(needs), func(path string) bool { return path == file.path })
	}
	return checked
}

// mayRegister reports whether a declaration can hand cases to a test that never names it. Frameworks take them from an
// init function, from `var _ = Describe(...)`, or from a suite's methods.
func mayRegister(declaration ast.Decl, info *types.Info) bool {
	if function, isFunction := declaration.(*ast.FuncDecl); isFunction {
		if function.Recv != nil {
			return isNamedAs("Test", function)
		}
		return function.Name.Name == "init"
	}
	general, isGeneral := declaration.(*ast.GenDecl)
	return isGeneral && slices.ContainsFunc(general.Specs, func(spec ast.Spec) bool {
		// With a type, it only asserts that a value has an interface.
		values, isValue := spec.(*ast.ValueSpec)
		if !isValue || values.Type != nil || values.Names[0].Name != "_" {
			return false
		}
		return slices.ContainsFunc(values.Values, func(value ast.Expr) bool {
			call, isCall := ast.Unparen(value).(*ast.CallExpr)
			return isCall && !info.Types[call.Fun].IsType()
		})
	})
}

func isTestFile(file *token.File) bool {
	return file != nil && hasTestName(file.Name())
}
