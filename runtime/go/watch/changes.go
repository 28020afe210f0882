// The changes that a watched run makes to one value.

package watch

import (
	"bytes"
	"reflect"
	"strings"
	"time"
)

const filler = "x"

var (
	steps = map[string]int{"append": 1, "prepend": 2, "remove": -1}
	// Where in a text the other ways change a character.
	places = map[string]float64{"first": 0, "middle": 0.5, "last": 1}
)

func changeLeaf(value reflect.Value, isInPlace bool) {
	text, isText := textIn(value)
	switch {
	case value.Type() == timeType:
		value.Set(reflect.ValueOf(value.Interface().(time.Time).AddDate(0, 0, steps[way])))
	case value.Type() == durationType:
		value.SetInt(value.Int() + int64(steps[way])*int64(time.Second))
	case !isText:
		add(value, steps[way])
	case value.Kind() == reflect.String:
		value.SetString(changedText(text))
	case value.Type() == bufferType:
		value.Set(reflect.ValueOf(*bytes.NewBufferString(changedText(text))))
	case value.Type() == builderType:
		builder := value.Addr().Interface().(*strings.Builder)
		builder.Reset()
		builder.WriteString(changedText(text))
	case !isInPlace:
		value.SetBytes([]byte(changedText(text)))
	case steps[way] == 0:
		copy(value.Bytes(), changedText(text))
	default:
		value.Bytes()[0] += byte(steps[way])
	}
}

func add(number reflect.Value, step int) {
	// Adding 1 to a large float does nothing.
	factor := 1 + float64(step)/100
	switch {
	case number.CanInt():
		number.SetInt(number.Int() + int64(step))
	case number.CanUint():
		number.SetUint(number.Uint() + uint64(step))
	case number.CanFloat() && isEmpty(number):
		number.SetFloat(number.Float() + float64(step))
	case number.CanFloat():
		number.SetFloat(number.Float() * factor)
	case number.CanComplex():
		number.SetComplex(number.Complex() * complex(factor, 0))
	}
}

func changedText(text string) string {
	switch way {
	case "append":
		return text + filler
	case "prepend":
		return filler + text
	case "remove":
		middle := len(text) / 2
		return text[:middle] + text[middle+1:]
	}
	return respelled(text)
}

func respelled(text string) string {
	var letters []int
	for at := range len(text) {
		if isAlphanumeric(text[at]) {
			letters = append(letters, at)
		}
	}
	at := letters[int(places[way]*float64(len(letters)-1))]
	pair := "ab"
	if text[at] <= '9' {
		pair = "12"
	} else if text[at] <= 'Z' {
		pair = "AB"
	}
	if text[at] == pair[0] {
		return text[:at] + pair[1:] + text[at+1:]
	}
	return text[:at] + pair[:1] + text[at+1:]
}

func resizeSlice(slice reflect.Value) {
	size := slice.Len()
	last := slice.Slice(size-1, size)
	parts := []reflect.Value{slice, last}
	switch way {
	case "prepend":
		parts = []reflect.Value{last, slice}
	case "remove":
		parts = []reflect.Value{slice.Slice(0, size/2), slice.Slice(size/2+1, size)}
	}
	resized := reflect.MakeSlice(slice.Type(), 0, size+1)
	for _, part := range parts {
		resized = reflect.AppendSlice(resized, part)
	}
	slice.Set(resized)
}

func resizeMap(value reflect.Value, entries []entry) {
	if way == "remove" {
		value.SetMapIndex(entries[len(entries)/2].key, reflect.Value{})
	} else {
		addEntry(value, entries[0].key, entries[len(entries)-1].item)
	}
}

// addEntry adds an item under an unused key that is like the given one.
func addEntry(to, like, item reflect.Value) {
	key := copyOf(held(like))
	for tries := to.Len(); tries > 0 && to.MapIndex(key).IsValid(); tries-- {
		if key.Kind() == reflect.String {
			key.SetString(key.String() + filler)
		} else {
			add(key, 1)
		}
	}
	if !to.MapIndex(key).IsValid() {
		to.SetMapIndex(key, item)
	}
}

// setOpposite swaps true with false, and nothing with something.
func setOpposite(value reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.Interface && (held(value).Kind() == reflect.Bool || !value.IsNil() && isEmpty(value)):
		inner := copyOf(value.Elem())
		setOpposite(inner)
		value.Set(inner)
	case kind == reflect.Bool:
		value.SetBool(!value.Bool())
	case isNumber(value) && isEmpty(value):
		add(value, 2)
	case isNumber(held(value)):
	case !isEmpty(value):
		value.SetZero()
	case kind == reflect.String:
		value.SetString(filler)
	case kind == reflect.Interface && value.NumMethod() == 0:
		value.Set(reflect.ValueOf(filler))
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
	case kind == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
	case kind == reflect.Map:
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(reflect.Zero(value.Type().Key()), reflect.Zero(value.Type().Elem()))
	}
}
