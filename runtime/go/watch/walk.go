package watch

import (
	"cmp"
	"reflect"
	"runtime/debug"
	"slices"
	"strconv"
	"unsafe"
)

const (
	root       uint32 = 0
	mostLevels        = 8
	// A map's keys are sorted before they are read. Of a map with more than this many for each value to read, none is.
	keysPerRoom = 10
)

// A visitor gets a leaf's path, sort and text, and returns whether to change it.
type visitor func(path uint32, sort, text string) bool

type place struct {
	address unsafe.Pointer
	of      reflect.Type
}

// walk goes through the leaves of a value, to list or change them. Each value that it is given can be set.
type walk struct {
	room  int
	visit visitor
	seen  map[place]bool
	// An input is the test's own, so bytes at its root can change only where they lie.
	isInput bool
}

func walkResults(results []reflect.Value, room int, visit visitor) {
	w := &walk{room: room, visit: visit, seen: map[place]bool{}}
	attempt(func() {
		path := root
		for _, result := range results {
			w.over(result, path, 0)
			path = digest(path, ",")
		}
	})
}

func walkInput(input reflect.Value, room int, visit visitor) {
	w := &walk{room: room, visit: visit, seen: map[place]bool{}, isInput: true}
	attempt(func() { w.over(input, root, 0) })
}

// A value that cannot be read or changed is left as it is.
func attempt(work func()) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { recover() }()
	work()
}

// over returns whether the value itself was set. A change behind a pointer, or in a map or a slice, does not count.
func (w *walk) over(value reflect.Value, path uint32, level int) bool {
	kind := value.Kind()
	switch {
	case kind == reflect.Interface && !value.IsNil():
		inner := copyOf(value.Elem())
		isSet := w.over(inner, path, level)
		if isSet {
			value.Set(inner)
		}
		return isSet
	case kind == reflect.Pointer && !value.IsNil():
		if at := (place{value.UnsafePointer(), value.Type()}); !w.seen[at] {
			w.seen[at] = true
			w.over(value.Elem(), path, level)
		}
		return false
	}

	w.room--
	if sort, text, isLeaf := leafOf(value); isLeaf {
		isChosen := w.visit(path, sort, text)
		if isChosen {
			changeLeaf(value, w.isInput && path == root)
		}
		return isChosen
	}
	switch {
	case level > mostLevels:
		return false
	case kind == reflect.Struct:
		return w.overFields(value, path, level+1)
	case kind == reflect.Map:
		w.overMap(value, path, level+1)
		return false
	}
	return w.overItems(value, path, level+1)
}

func (w *walk) overFields(value reflect.Value, path uint32, level int) bool {
	w.visit(path, "fixed", value.Type().String())
	layout := layoutOf(value.Type())
	// To read a map while another goroutine writes it would end the process.
	isBusy := layout.isLocked(value)
	isSet := false
	for _, field := range layout.fields {
		if w.room <= 0 || isBusy {
			break
		}
		isSet = w.over(fieldOf(value, field), digest(path, "."+field.Name), level) || isSet
	}
	return isSet
}

func (w *walk) overItems(value reflect.Value, path uint32, level int) bool {
	isSlice := value.Kind() == reflect.Slice
	isResized := isSlice && w.visitSize(value, path)
	var replaced []reflect.Value
	for at := 0; at < value.Len() && w.room > 0; at++ {
		old := copyOf(value.Index(at))
		if w.over(value.Index(at), digest(path, "["+strconv.Itoa(at)), level) {
			replaced = append(replaced, old)
		}
	}
	if !isSlice {
		return len(replaced) > 0
	}
	kept := keptItems(replaced)
	if len(kept) > 0 {
		value.Set(reflect.Append(value.Slice3(0, value.Len(), value.Len()), kept...))
	}
	if isResized {
		resizeSlice(value)
	}
	return isResized || len(kept) > 0
}

func (w *walk) overMap(value reflect.Value, path uint32, level int) {
	isResized := w.visitSize(value, path)
	if value.Len() > keysPerRoom*w.room && !isResized {
		return
	}
	entries := sortedEntries(value)
	var replaced []reflect.Value
	for _, entry := range entries {
		if w.room <= 0 {
			break
		}
		item := copyOf(entry.item)
		if w.over(item, digest(path, "["+entry.text), level) {
			value.SetMapIndex(entry.key, item)
			replaced = append(replaced, entry.item)
		}
	}
	for _, old := range keptItems(replaced) {
		addEntry(value, entries[0].key, old)
	}
	if isResized {
		resizeMap(value, entries)
	}
}

func (w *walk) visitSize(value reflect.Value, path uint32) bool {
	sort := "size"
	if value.Len() == 0 {
		sort = "fixed"
	}
	return w.visit(path, sort, "size "+strconv.Itoa(value.Len()))
}

// A test may rightly say that a value is not among the items, so one way keeps those that it replaced.
func keptItems(replaced []reflect.Value) []reflect.Value {
	if way != "append" {
		return nil
	}
	return replaced
}

type entry struct {
	key, item reflect.Value
	// text is the same for equal keys in every run.
	text string
}

func sortedEntries(value reflect.Value) []entry {
	entries := make([]entry, 0, value.Len())
	for each := value.MapRange(); each.Next(); {
		entries = append(entries, entry{each.Key(), each.Value(), textOfKey(each.Key())})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.text, b.text) })
	return entries
}

func textOfKey(key reflect.Value) string {
	if key.Kind() == reflect.String {
		return key.String()
	}
	var leaves []byte
	walkInput(copyOf(key), lateInputRoom, func(_ uint32, _, text string) bool {
		leaves = append(append(leaves, text...), ' ')
		return false
	})
	return string(leaves)
}
