package main

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// The packages that changed code imports, and the names that it gives them. They are laid over the standard library, so
// that any module can import them.
const (
	probePath = "branchmark/probe"
	watchPath = "branchmark/watch"
	probeName = "branchmark_probe"
	watchName = "branchmark_watch"
)

// source is a parsed file, with the edits that are planned for it. No edit adds a line, so stacks stay true.
type source struct {
	path  string
	text  []byte
	set   *token.FileSet
	tree  *ast.File
	edits []edit
}

type edit struct {
	start, end int
	text       string
}

func parse(set *token.FileSet, path string, text []byte) (*source, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	tree, err := parser.ParseFile(set, path, text, parser.ParseComments)
	return &source{path: path, text: text, set: set, tree: tree}, err
}

// read returns a file's text: the changed one if there is one, and else the clean one.
func read(changed files, path string) []byte {
	if text, isChanged := changed[path]; isChanged {
		return text
	}
	return must(os.ReadFile(filepath.Join(projectDir, path)))
}

func (s *source) offset(at token.Pos) int {
	return s.set.File(at).Offset(at)
}

// line takes no notice of line directives.
func (s *source) line(at token.Pos) int {
	return s.set.PositionFor(at, false).Line
}

func (s *source) textOf(node ast.Node) string {
	return string(s.text[s.offset(node.Pos()):s.offset(node.End())])
}

func (s *source) replace(start, end token.Pos, text string) {
	s.edits = append(s.edits, edit{s.offset(start), s.offset(end), text})
}

func (s *source) insert(at token.Pos, text string) {
	s.replace(at, at, text)
}

func (s *source) prepend(body *ast.BlockStmt, statement string) {
	s.insert(body.Lbrace+1, " "+statement+";")
}

// addImport also names one of the package's functions, since an import that nothing uses does not compile.
func (s *source) addImport(name, path, function string) {
	s.insert(s.tree.Name.End(), "; import "+name+" "+strconv.Quote(path))
	s.edits = append(s.edits, edit{len(s.text), len(s.text), "\nvar _ = " + name + "." + function + "\n"})
}

func (s *source) imports() []string {
	var paths []string
	for _, spec := range s.tree.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		paths = append(paths, path)
	}
	return paths
}

func (s *source) edited() []byte {
	return applied(s.text, 0, len(s.text), s.edits)
}

// applied returns a part of a text with edits. Those at one place keep the order in which they were made.
func applied(text []byte, start, end int, edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var result []byte
	for _, each := range edits {
		result = append(append(result, text[start:each.start]...), each.text...)
		start = each.end
	}
	return append(result, text[start:end]...)
}
