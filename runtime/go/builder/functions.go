package main

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

// function is a declared function that has a body, or a function literal.
type function struct {
	name      string
	receiver  *ast.FieldList
	signature *ast.FuncType
	body      *ast.BlockStmt
	isNested  bool
	// A function with one of some directives runs where it may not call others.
	isRestricted bool
}

// functionsIn lists the functions of a declaration in the order of the text.
func functionsIn(declaration ast.Decl) []function {
	var found []function
	var visit func(node ast.Node, owner function)
	visit = func(node ast.Node, owner function) {
		names := literalNames(node)
		ast.Inspect(node, func(inner ast.Node) bool {
			literal, isLiteral := inner.(*ast.FuncLit)
			if !isLiteral {
				return true
			}
			made := function{name: owner.name, signature: literal.Type, body: literal.Body, isNested: owner.body != nil}
			if name := names[literal]; name != "" {
				made.name = strings.TrimPrefix(made.name+"."+name, ".")
			}
			found = append(found, made)
			visit(literal.Body, made)
			return false
		})
	}

	switch declaration := declaration.(type) {
	case *ast.FuncDecl:
		if declaration.Body != nil {
			found = append(found, declared(declaration))
			visit(declaration.Body, found[0])
		}
	case *ast.GenDecl:
		for _, spec := range declaration.Specs {
			if values, isValue := spec.(*ast.ValueSpec); isValue {
				for _, value := range values.Values {
					visit(value, function{name: values.Names[0].Name})
				}
			}
		}
	}
	return found
}

func (s *source) functions() []function {
	var all []function
	for _, declaration := range s.tree.Decls {
		all = append(all, functionsIn(declaration)...)
	}
	return all
}

func declared(declaration *ast.FuncDecl) function {
	made := function{
		name:      declaration.Name.Name,
		receiver:  declaration.Recv,
		signature: declaration.Type,
		body:      declaration.Body,
	}
	if owner := receiverType(declaration); owner != nil {
		made.name = owner.Name + "." + made.name
	}
	made.isRestricted = declaration.Doc != nil && slices.ContainsFunc(declaration.Doc.List, func(comment *ast.Comment) bool {
		return strings.HasPrefix(comment.Text, "//go:nosplit") || strings.HasPrefix(comment.Text, "//go:uintptr")
	})
	return made
}

// receiverType returns the name of a method's type, and nil for a function.
func receiverType(declaration *ast.FuncDecl) (name *ast.Ident) {
	if declaration.Recv == nil || len(declaration.Recv.List) == 0 {
		return nil
	}
	ast.Inspect(declaration.Recv.List[0].Type, func(node ast.Node) bool {
		if identifier, is := node.(*ast.Ident); is && name == nil {
			name = identifier
		}
		return name == nil
	})
	return name
}

// literalNames has the variable that each function literal under a node is assigned to.
func literalNames(node ast.Node) map[ast.Expr]string {
	names := map[ast.Expr]string{}
	ast.Inspect(node, func(inner ast.Node) bool {
		if assignment, is := inner.(*ast.AssignStmt); is && len(assignment.Lhs) == len(assignment.Rhs) {
			for at, value := range assignment.Rhs {
				if variable, isVariable := assignment.Lhs[at].(*ast.Ident); isVariable {
					names[value] = variable.Name
				}
			}
		}
		return true
	})
	return names
}

// namesOf has an entry for each value in the lists. It is "_" where the value has no name.
func namesOf(lists ...*ast.FieldList) []string {
	var names []string
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			if len(field.Names) == 0 {
				names = append(names, "_")
			}
			for _, name := range field.Names {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

// nameAll gives a name to each parameter or result that has none, and returns all their names.
func (s *source) nameAll(list *ast.FieldList) []string {
	names := namesOf(list)
	if len(names) == 0 {
		return nil
	}
	isBare := !list.Opening.IsValid()
	if isBare {
		s.insert(list.Pos(), "(")
	}
	at := 0
	for _, field := range list.List {
		for inField := range max(1, len(field.Names)) {
			if names[at] == "_" {
				names[at] = fmt.Sprint("branchmark_value", at)
				if len(field.Names) == 0 {
					s.insert(field.Pos(), " "+names[at]+" ")
				} else {
					s.replace(field.Names[inField].Pos(), field.Names[inField].End(), names[at])
				}
			}
			at++
		}
	}
	if isBare {
		s.insert(list.End(), ")")
	}
	return names
}

// trace has each function say when it is entered. `first` is the number of the file's first function.
func (s *source) trace(first int) {
	s.addImport(probeName, probePath, "Enter")
	for at, each := range s.functions() {
		if !each.isRestricted {
			s.prepend(each.body, fmt.Sprintf("%s.Enter(%d)", probeName, first+at))
		}
	}
}
