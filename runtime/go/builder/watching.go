// Rewrites code so that each function hands its results to the package `watch`.

package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/version"
	"path"
	"strconv"
	"strings"
)

const unnamed = watchName + ".None"

// The functions whose arguments leave the program, each with the number of arguments that only say where to.
var (
	writingFunctions = map[string]int{
		"fmt.Print": 0, "fmt.Printf": 0, "fmt.Println": 0,
		"fmt.Fprint": 1, "fmt.Fprintf": 1, "fmt.Fprintln": 1,
		"io.WriteString": 1, "os.WriteFile": 1, "io/ioutil.WriteFile": 1, "net/http.Error": 1,
	}
	writingMethods = map[string]bool{"Write": true, "WriteString": true, "WriteHeader": true}
)

// watch returns the watched form of a production file.
func (s *source) watch(p *indexedPackage) []byte {
	s.addImport(watchName, watchPath, "Begin")
	for _, each := range s.functions() {
		if each.isRestricted {
			continue
		}
		var inputs, results []string
		if each.receiver == nil {
			inputs = append(inputs, unnamed)
		}
		for _, name := range namesOf(each.receiver, each.signature.Params) {
			if name == "_" {
				name = unnamed
			}
			inputs = append(inputs, name)
		}
		for _, name := range s.nameAll(each.signature.Results) {
			results = append(results, "&"+name)
		}
		name := path.Base(p.Path) + "." + each.name
		call := "branchmark_call.Given(" + strings.Join(inputs, ", ") + ")"
		if isConstructor(each) {
			call += ".Constructs()"
		}
		s.prepend(each.body, fmt.Sprintf(
			"if branchmark_call, branchmark_ok := %s.Begin(%q); branchmark_ok { defer %s.End(%s) }",
			watchName, name, call, strings.Join(results, ", "),
		))
	}
	s.watchOutputs()
	if s.tree.GoVersion != "" || version.Compare("go"+p.GoVersion, "go1.18") >= 0 {
		return s.edited()
	}
	return s.withGenerics()
}

// isConstructor reports whether a function only returns a composite literal, or a pointer to one.
func isConstructor(f function) bool {
	if f.receiver != nil || len(f.body.List) != 1 {
		return false
	}
	statement, isReturn := f.body.List[0].(*ast.ReturnStmt)
	if !isReturn || len(statement.Results) != 1 {
		return false
	}
	result := statement.Results[0]
	if pointer, is := result.(*ast.UnaryExpr); is {
		result = pointer.X
	}
	_, isLiteral := result.(*ast.CompositeLit)
	return isLiteral
}

// The added calls are generic. A build constraint allows that in one file of an older module. The file is known to be
// part of the build, so its own constraint can go.
func (s *source) withGenerics() []byte {
	for _, group := range s.tree.Comments {
		for _, comment := range group.List {
			if comment.Pos() < s.tree.Package && strings.HasPrefix(comment.Text, "//go:build") {
				s.insert(comment.Pos(), "// ")
			}
		}
	}
	head := "//go:build go1.21\n\n//line " + path.Join(projectDir, s.path) + ":1:1\n"
	return append([]byte(head), s.edited()...)
}

func (s *source) watchOutputs() {
	packages := map[string]string{}
	for at, imported := range s.imports() {
		packages[path.Base(imported)] = imported
		if name := s.tree.Imports[at].Name; name != nil {
			packages[name.Name] = imported
		}
	}
	// A deferred function must be called directly, or it could not recover.
	deferred := map[*ast.CallExpr]bool{}
	ast.Inspect(s.tree, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.DeferStmt:
			deferred[node.Call] = true
		case *ast.SendStmt:
			if isName(node.Chan) {
				s.wrap(node.Value, "Sender("+s.textOf(node.Chan)+")(")
			}
		case *ast.CallExpr:
			if wrapper := wrapperFor(node.Fun, packages); wrapper != "" && !deferred[node] {
				s.wrap(node.Fun, wrapper)
			}
		}
		return true
	})
}

// wrap passes an expression to a function of `watch`. `start` is the call up to that argument.
func (s *source) wrap(node ast.Expr, start string) {
	s.insert(node.Pos(), " "+watchName+"."+start)
	s.insert(node.End(), ")")
}

// isName reports whether an expression only names a variable or a field, and so can be evaluated twice.
func isName(node ast.Expr) bool {
	if selector, isSelector := node.(*ast.SelectorExpr); isSelector {
		return isName(selector.X)
	}
	_, is := node.(*ast.Ident)
	return is
}

func wrapperFor(callee ast.Expr, packages map[string]string) string {
	switch callee := callee.(type) {
	case *ast.Ident:
		if callee.Obj != nil && callee.Obj.Kind == ast.Var {
			if _, isParameter := callee.Obj.Decl.(*ast.Field); isParameter {
				return "Callback(" + strconv.Quote(callee.Name) + ", "
			}
		}
	case *ast.SelectorExpr:
		name := callee.Sel.Name
		skipped, isWriter := 0, writingMethods[name]
		// A name that this file does not declare may be a package's, whose Write could be a type or a generic function.
		if owner, is := callee.X.(*ast.Ident); is && owner.Obj == nil {
			skipped, isWriter = writingFunctions[packages[owner.Name]+"."+name]
		}
		if isWriter {
			return fmt.Sprintf("Writer(%q, %d, ", name, skipped)
		}
	}
	return ""
}

// orderLoops has each loop of a test over a map take the entries in a fixed order. Any order is one that Go allows.
func (s *source) orderLoops() {
	s.addImport(watchName, watchPath, "InOrder")
	labels := map[ast.Stmt]*ast.LabeledStmt{}
	ast.Inspect(s.tree, func(node ast.Node) bool {
		if labeled, is := node.(*ast.LabeledStmt); is {
			labels[labeled.Stmt] = labeled
		}
		loop, isLoop := node.(*ast.RangeStmt)
		if !isLoop || loop.Tok != token.DEFINE || labels[loop] != nil || s.changesItsMap(loop) {
			return true
		}
		head := string(s.text[s.offset(loop.For):s.offset(loop.X.Pos())])
		s.replace(loop.For, loop.X.Pos(), "{ branchmark_all := ")
		order := "; branchmark_order := " + watchName + ".InOrder(branchmark_all); "
		s.insert(loop.X.End(), order+head+" branchmark_all")
		s.prepend(loop.Body, "branchmark_order.Next("+s.addressOf(loop.Key)+", "+s.addressOf(loop.Value)+")")
		s.insert(loop.End(), "}")
		return true
	})
}

// The real loop still counts the rounds, so it must not lose or gain entries on its way.
func (s *source) changesItsMap(loop *ast.RangeStmt) bool {
	over := s.textOf(loop.X)
	changes := false
	ast.Inspect(loop.Body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			callee := s.textOf(node.Fun)
			changes = changes || callee == "delete" || callee == "clear"
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				changes = changes || strings.HasPrefix(s.textOf(target), over+"[")
			}
		}
		return !changes
	})
	return changes
}

func (s *source) addressOf(variable ast.Expr) string {
	if variable == nil || s.textOf(variable) == "_" {
		return unnamed
	}
	return "&" + s.textOf(variable)
}
