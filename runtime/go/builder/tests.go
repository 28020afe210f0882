// Finds the tests of a file as `go test` does, and has each report its own result.

package main

import (
	"fmt"
	"go/ast"
	"go/doc"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type test struct {
	name        string
	declaration *ast.FuncDecl
	// example is nil for a test or a fuzz test.
	example *doc.Example
}

func hasTestName(path string) bool {
	return strings.HasSuffix(path, "_test.go")
}

func isNamedAs(prefix string, function *ast.FuncDecl) bool {
	rest, hasPrefix := strings.CutPrefix(function.Name.Name, prefix)
	next, _ := utf8.DecodeRuneInString(rest)
	return hasPrefix && !unicode.IsLower(next)
}

// plainFunctions are those with no receiver and no result. A test is one.
func (s *source) plainFunctions() []*ast.FuncDecl {
	var found []*ast.FuncDecl
	for _, declaration := range s.tree.Decls {
		function, is := declaration.(*ast.FuncDecl)
		if is && function.Recv == nil && function.Body != nil && function.Type.Results.NumFields() == 0 {
			found = append(found, function)
		}
	}
	return found
}

// tests leaves out benchmarks, and examples with no expected output, since `go test` runs neither.
func (s *source) tests() []test {
	examples := map[string]*doc.Example{}
	for _, example := range doc.Examples(s.tree) {
		if example.Output != "" || example.EmptyOutput {
			examples["Example"+example.Name] = example
		}
	}
	var found []test
	for _, function := range s.plainFunctions() {
		name := function.Name.Name
		if examples[name] != nil {
			found = append(found, test{name, function, examples[name]})
		} else if (isNamedAs("Test", function) && s.takes(function, "T")) || (isNamedAs("Fuzz", function) && s.takes(function, "F")) {
			found = append(found, test{name, function, nil})
		}
	}
	return found
}

// takes reports whether a function's only parameter points to a type of this name, as *testing.T does.
func (s *source) takes(function *ast.FuncDecl, typeName string) bool {
	if function.Type.Params.NumFields() != 1 {
		return false
	}
	pointer, isPointer := function.Type.Params.List[0].Type.(*ast.StarExpr)
	return isPointer && strings.HasSuffix("."+s.textOf(pointer.X), "."+typeName)
}

// reportResults returns the names of the file's tests.
func (s *source) reportResults() []string {
	names := []string{}
	file := filepath.Base(s.path)
	for _, each := range s.tests() {
		names = append(names, each.name)
		var statement string
		if each.example == nil {
			parameter := s.nameAll(each.declaration.Type.Params)[0]
			statement = fmt.Sprintf("%s.Test(%s, %q, %q)", probeName, parameter, each.name, file)
		} else {
			want, unordered := each.example.Output, each.example.Unordered
			statement = fmt.Sprintf("defer %s.Example(%q, %q, %q, %t)()", probeName, each.name, file, want, unordered)
		}
		s.prepend(each.declaration.Body, statement)
	}
	return names
}

// skipIdleTests marks the bodies of tests and benchmarks that cannot run as dead code. The compiler still checks them,
// and makes no code for them, which is most of a build's time. `isRun` says whether a file's tests will be run.
func skipIdleTests(sources []*source, isRun func(*source) bool) {
	mentions := map[string]int{}
	for _, file := range sources {
		ast.Inspect(file.tree, func(node ast.Node) bool {
			if name, isName := node.(*ast.Ident); isName {
				mentions[name.Name]++
			}
			if literal, is := node.(*ast.BasicLit); is && literal.Kind == token.STRING {
				text, _ := strconv.Unquote(literal.Value)
				if strings.Contains(text, "test.run") || strings.Contains(text, "test.bench") {
					mentions[choosesTests]++
				}
			}
			return true
		})
	}
	if mentions[choosesTests] > 0 {
		return
	}
	for _, file := range sources {
		idle := []string{"Benchmark", "Test", "Example", "Fuzz"}
		if isRun(file) {
			idle = idle[:1]
		}
		for _, function := range file.plainFunctions() {
			isIdle := slices.ContainsFunc(idle, func(prefix string) bool { return isNamedAs(prefix, function) })
			if isIdle && function.Name.Name != "TestMain" && mentions[function.Name.Name] == 1 {
				file.insert(function.Body.Lbrace+1, " if 0 == 1 { ")
				file.insert(function.Body.Rbrace, "}")
			}
		}
	}
}

// A test that starts its own program with one of these flags can have it run any other test.
const choosesTests = "-test.run"
