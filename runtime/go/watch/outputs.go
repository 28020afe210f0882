package watch

import (
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	outputMark  = ">"
	mostOutputs = 1000
)

var (
	outputs atomic.Int64
	// Whether the function at an address is production code.
	productionCode sync.Map
)

// Writer wraps a function that production code is about to print or write with. The first `skipped` arguments only say where to.
func Writer[F any](name string, skipped int, write F) F {
	if outputs.Load() >= mostOutputs {
		return write
	}
	return wrapped(name, skipped, write, false)
}

// Callback wraps a function that production code was given, and is about to call.
func Callback[F any](name string, callback F) F {
	if outputs.Load() >= mostOutputs || isProduction(reflect.ValueOf(callback)) {
		return callback
	}
	return wrapped(name, 0, callback, true)
}

// Sender returns a function for the value that production code is about to send to a channel.
func Sender[T any](_ chan<- T) func(T) T {
	return func(value T) T {
		passed("send", reflect.ValueOf(&value).Elem())
		return value
	}
}

func isProduction(function reflect.Value) bool {
	if function.Kind() != reflect.Func || function.IsNil() {
		return true
	}
	address := function.Pointer()
	known, isKnown := productionCode.Load(address)
	if !isKnown {
		file, _ := runtime.FuncForPC(address).FileLine(address)
		known = strings.HasPrefix(file, "/project/") && !strings.HasSuffix(file, "_test.go")
		productionCode.Store(address, known)
	}
	return known.(bool)
}

func wrapped[F any](name string, skipped int, function F, isTestCode bool) F {
	inner := reflect.ValueOf(function)
	if inner.Kind() != reflect.Func || inner.IsNil() {
		return function
	}
	return reflect.MakeFunc(inner.Type(), func(arguments []reflect.Value) []reflect.Value {
		if inner.Type().IsVariadic() {
			arguments = spread(arguments)
		}
		for at := skipped; at < len(arguments); at++ {
			arguments[at] = copyOf(arguments[at])
			passed(name+"."+strconv.Itoa(at), arguments[at])
		}
		if isTestCode {
			// What the callback asks of production code, the test has asked.
			defer setLabel(label())
			setLabel(nil)
		}
		return inner.Call(arguments)
	}).Interface().(F)
}

func spread(arguments []reflect.Value) []reflect.Value {
	last := len(arguments) - 1
	rest := arguments[last]
	arguments = arguments[:last]
	for at := range rest.Len() {
		arguments = append(arguments, rest.Index(at))
	}
	return arguments
}

func passed(name string, value reflect.Value) {
	if outputs.Add(1) <= mostOutputs {
		(&Call{name: outputMark + name}).returned([]reflect.Value{value})
	}
}
