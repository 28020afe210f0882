// Tells what a value is, without running any code of the project or the test.

package watch

import (
	"bytes"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A text with this many letters or digits in a row is a phrase, as is one of several words.
const longWord = 12

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	bufferType   = reflect.TypeFor[bytes.Buffer]()
	builderType  = reflect.TypeFor[strings.Builder]()
	mutexTypes   = map[reflect.Type]bool{reflect.TypeFor[sync.Mutex](): true, reflect.TypeFor[sync.RWMutex](): true}
)

// The private fields of these standard packages are data. Those of the others are machinery, such as locks and files.
var plainPackages = map[string]bool{
	"container/list": true,
	"container/ring": true,
	"errors":         true,
	"fmt":            true,
	"math/big":       true,
	"sync/atomic":    true,
}

func copyOf(value reflect.Value) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	return copied
}

// held returns what an interface holds, and any other value as it is.
func held(value reflect.Value) reflect.Value {
	if value.Kind() == reflect.Interface && !value.IsNil() {
		return value.Elem()
	}
	return value
}

func isBytes(value reflect.Value) bool {
	return value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8
}

func isNumber(value reflect.Value) bool {
	return value.CanInt() || value.CanFloat() || value.CanComplex() || (value.CanUint() && value.Kind() != reflect.Uintptr)
}

func isEmpty(value reflect.Value) bool {
	value = held(value)
	switch {
	case value.CanInt():
		return value.Int() == 0 || value.Int() == -1
	case value.CanFloat():
		return value.Float() == 0 || value.Float() == -1
	case value.Kind() == reflect.Slice || value.Kind() == reflect.Map:
		return value.Len() == 0
	}
	return value.IsZero()
}

// Go has no enums. A named number or text stands for one if its package declares constants of it, or if it is an error.
func isEnum(of reflect.Type) bool {
	switch {
	case of.PkgPath() == "" || of == durationType:
		return false
	case plan["enum"][of.PkgPath()+"."+of.Name()] || of.Implements(errorType):
		return true
	}
	// The constants of other modules are not known. Their enums mostly have a String method.
	return !isOwn(of.PkgPath()) && of.Kind() != reflect.String && of.NumMethod() > 0
}

func isOwn(packagePath string) bool {
	for module := range plan["module"] {
		if strings.HasPrefix(strings.TrimSuffix(packagePath, "_test")+"/", module+"/") {
			return true
		}
	}
	return packagePath == "main"
}

func isStandard(packagePath string) bool {
	host, _, _ := strings.Cut(packagePath, "/")
	return packagePath != "" && !strings.Contains(host, ".") && !isOwn(packagePath)
}

// leafOf describes a value that has no parts.
func leafOf(value reflect.Value) (sort, text string, isLeaf bool) {
	if text, isText := textIn(value); isText {
		if value.Kind() == reflect.String && isEnum(value.Type()) {
			return "fixed", "'" + text, true
		}
		return sortOfText(text), "'" + text, true
	}
	switch value.Kind() {
	case reflect.Struct:
		if value.Type() != timeType {
			return "", "", false
		}
		moment := value.Interface().(time.Time)
		if moment.IsZero() {
			return "fixed", "no time", true
		}
		return "text", moment.Format(time.RFC3339Nano), true
	case reflect.Slice, reflect.Array, reflect.Map:
		return "", "", false
	}
	if isNumber(value) && !isEmpty(value) && !isEnum(value.Type()) {
		return "number", textOfScalar(value), true
	}
	return "fixed", textOfScalar(value), true
}

func textIn(value reflect.Value) (string, bool) {
	switch {
	case value.Kind() == reflect.String:
		return value.String(), true
	case isBytes(value):
		return string(value.Bytes()), true
	case value.Type() == bufferType || value.Type() == builderType:
		return value.Addr().Interface().(interface{ String() string }).String(), true
	}
	return "", false
}

func textOfScalar(value reflect.Value) string {
	switch {
	case value.Kind() == reflect.Bool:
		return strconv.FormatBool(value.Bool())
	case !isNumber(value) && value.IsZero():
		return "nil"
	case !isNumber(value):
		// An address is different in every run.
		return value.Kind().String()
	case value.CanInt():
		return strconv.FormatInt(value.Int(), 10)
	case value.CanUint():
		return strconv.FormatUint(value.Uint(), 10)
	case value.CanFloat():
		return strconv.FormatFloat(value.Float(), 'g', -1, 64)
	}
	return strconv.FormatComplex(value.Complex(), 'g', -1, 128)
}

func isAlphanumeric(character byte) bool {
	return '0' <= character && character <= '9' || 'a' <= character && character <= 'z' || 'A' <= character && character <= 'Z'
}

func sortOfText(text string) string {
	if text == "" {
		return "fixed"
	}
	words, longest, length := 0, 0, 0
	for at := range len(text) {
		length++
		if !isAlphanumeric(text[at]) {
			length = 0
		}
		if length == 1 {
			words++
		}
		longest = max(longest, length)
		if longest >= longWord || (words > 1 && longest > 1) {
			return "phrase"
		}
	}
	return "text"
}

// layout has the fields of a struct type that are read, and those that are its locks.
type layout struct{ fields, locks []reflect.StructField }

var layouts sync.Map

func layoutOf(of reflect.Type) *layout {
	if known, isKnown := layouts.Load(of); isKnown {
		return known.(*layout)
	}
	found := &layout{}
	isPlain := !isStandard(of.PkgPath()) || plainPackages[of.PkgPath()]
	for at := range of.NumField() {
		field := of.Field(at)
		if mutexTypes[field.Type] {
			found.locks = append(found.locks, field)
		} else if field.IsExported() || (isPlain && field.Name != "_") {
			found.fields = append(found.fields, field)
		}
	}
	layouts.Store(of, found)
	return found
}

func (l *layout) isLocked(value reflect.Value) bool {
	for _, field := range l.locks {
		lock := fieldOf(value, field).Addr().Interface().(interface {
			TryLock() bool
			Unlock()
		})
		if !lock.TryLock() {
			return true
		}
		lock.Unlock()
	}
	return false
}

// fieldOf returns a field in a form that can be read and set, even if it is private.
func fieldOf(value reflect.Value, field reflect.StructField) reflect.Value {
	return reflect.NewAt(field.Type, value.Field(field.Index[0]).Addr().UnsafePointer()).Elem()
}
