// Merges the twins' versions of a file into one. Where a function differs, its body becomes a switch among several
// copies of each twin's body.
//
// One program serves all of a submission's blind runs, and a test can see from a stack which copy runs. With one copy of
// each twin, it could guess which is which half the time. So there are more, in a random order.

package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// merge returns the buggy file with the switches. `slots` is true for each copy that is the buggy twin's.
func merge(path string, buggyText, fixedText []byte, slots []bool) ([]byte, error) {
	buggy, buggyErr := parse(token.NewFileSet(), path, buggyText)
	fixed, fixedErr := parse(token.NewFileSet(), path, fixedText)
	if err := errors.Join(buggyErr, fixedErr); err != nil {
		return nil, err
	}
	if buggy.outline() != fixed.outline() {
		return nil, fmt.Errorf("The twins differ outside the body of a function, in %s.", path)
	}

	buggy.addImport(probeName, probePath, "Slot")
	for _, spec := range fixed.tree.Imports {
		isSame := func(own *ast.ImportSpec) bool { return buggy.textOf(own) == fixed.textOf(spec) }
		if !slices.ContainsFunc(buggy.tree.Imports, isSame) {
			buggy.insert(buggy.tree.Name.End(), "; import "+fixed.textOf(spec))
		}
	}
	others := fixed.outerFunctions()
	for at, own := range buggy.outerFunctions() {
		if buggy.copyOfBody(own, 0) == fixed.copyOfBody(others[at], 0) {
			continue
		}
		body := "{ switch " + probeName + ".Slot() { "
		for slot, isBuggy := range slots {
			if slot < len(slots)-1 {
				body += fmt.Sprintf("case %d: ", slot)
			} else {
				body += "default: "
			}
			if isBuggy {
				body += buggy.copyOfBody(own, slot)
			} else {
				body += fixed.copyOfBody(others[at], slot)
			}
		}
		// All copies are on the function's first line, and the code after it keeps its lines.
		lines := strings.Count(buggy.textOf(own.body), "\n")
		buggy.replace(own.body.Pos(), own.body.End(), body+"}"+strings.Repeat("\n", lines)+"}")
	}
	return buggy.edited(), nil
}

func (s *source) outerFunctions() []function {
	return slices.DeleteFunc(s.functions(), func(each function) bool { return each.isNested })
}

// outline is the file without its imports, its comments and the bodies of its functions.
func (s *source) outline() string {
	var cuts []edit
	for _, declaration := range s.tree.Decls {
		if general, is := declaration.(*ast.GenDecl); is && general.Tok == token.IMPORT {
			cuts = append(cuts, edit{s.offset(general.Pos()), s.offset(general.End()), ""})
		}
	}
	for _, each := range s.outerFunctions() {
		cuts = append(cuts, edit{s.offset(each.body.Pos()), s.offset(each.body.End()), "{}"})
	}
	return onOneLine(applied(s.text, 0, len(s.text), cuts))
}

// copyOfBody returns the body as a block that means the same inside the function's own body.
func (s *source) copyOfBody(of function, slot int) string {
	scratch := *s
	scratch.edits = nil
	// A label belongs to the whole function, so each copy needs its own.
	ast.Inspect(of.body, func(node ast.Node) bool {
		var label *ast.Ident
		switch statement := node.(type) {
		case *ast.LabeledStmt:
			label = statement.Label
		case *ast.BranchStmt:
			label = statement.Label
		}
		if label != nil {
			scratch.insert(label.End(), fmt.Sprint("_", slot))
		}
		return true
	})
	scratch.keepAssignments(of)
	return onOneLine(applied(s.text, s.offset(of.body.Pos()), s.offset(of.body.End()), scratch.edits))
}

// At the top of a body, `a, err := f()` assigns to a parameter or a result named err. In a block it would declare a new
// one. So it becomes `e := err; a, e := f(); err = e`.
func (s *source) keepAssignments(of function) {
	outer := namesOf(of.receiver, of.signature.Params, of.signature.Results)
	count := 0
	for _, statement := range of.body.List {
		for labeled, is := statement.(*ast.LabeledStmt); is; labeled, is = statement.(*ast.LabeledStmt) {
			statement = labeled.Stmt
		}
		assignment, isAssignment := statement.(*ast.AssignStmt)
		if !isAssignment || assignment.Tok != token.DEFINE {
			continue
		}
		for _, target := range assignment.Lhs {
			name := s.textOf(target)
			if name == "_" || !slices.Contains(outer, name) {
				continue
			}
			count++
			standIn := fmt.Sprint("branchmark_local", count)
			s.insert(assignment.Pos(), standIn+" := "+name+"; ")
			s.replace(target.Pos(), target.End(), standIn)
			s.insert(assignment.End(), "; "+name+" = "+standIn)
		}
	}
}

func onOneLine(code []byte) string {
	var reader scanner.Scanner
	reader.Init(token.NewFileSet().AddFile("", -1, len(code)), code, nil, 0)
	var line strings.Builder
	for {
		_, kind, text := reader.Scan()
		switch {
		case kind == token.EOF:
			return line.String()
		case kind == token.STRING && text[0] == '`':
			value, _ := strconv.Unquote(text)
			text = strconv.Quote(value)
		case !kind.IsLiteral():
			text = kind.String()
		}
		line.WriteString(text + " ")
	}
}
