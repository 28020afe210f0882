package watch

import (
	"errors"
	"reflect"
	"runtime"
	"unsafe"
)

// None stands for an input or a variable that has no name.
var None any

var (
	errPlanned = errors.New("this cannot be done")
	errorType  = reflect.TypeFor[error]()
)

// Call is one call from the test into production code.
type Call struct {
	name       string
	outerLabel unsafe.Pointer
	// inputs are the receiver, and then the arguments.
	inputs []reflect.Value
	before []string
	// mark is one more leaf of the result, which says how it came about.
	mark string
}

// Begin starts each production function. It returns false if another production function is waiting for this one.
func Begin(name string) (*Call, bool) {
	outer := label()
	if outer == inProduction {
		return nil, false
	}
	setLabel(inProduction)
	return &Call{name: name, outerLabel: outer}, true
}

// Given reads the inputs at the call's start.
func (call *Call) Given(inputs ...any) *Call {
	if !journal.isLate(call.name) {
		for _, input := range inputs {
			call.inputs = append(call.inputs, reflect.ValueOf(&input).Elem())
		}
		call.before = inputLeaves("before", call.inputs)
	}
	return call
}

// Constructs is for a function that only fills in a composite literal. To call it is to write down a value, so its
// result is never taken for the equal result of another function.
func (call *Call) Constructs() *Call {
	call.mark = "constructed"
	return call
}

// End is deferred, and gets pointers to the function's results. To return an error counts as throwing it.
func (call *Call) End(pointers ...any) {
	defer setLabel(call.outerLabel)
	thrown := recover()
	if thrown != nil {
		call.panicked(thrown)
		return
	}
	switch callerOfEnd() {
	case "runtime.Goexit":
		return
	case "runtime.gopanic":
		// A module for an old Go can panic with nil.
		panic(thrown)
	}
	results := make([]reflect.Value, len(pointers))
	for at, pointer := range pointers {
		results[at] = reflect.ValueOf(pointer).Elem()
	}
	call.returned(results)
}

func callerOfEnd() string {
	var callers [1]uintptr
	runtime.Callers(3, callers[:])
	frame, _ := runtime.CallersFrames(callers[:]).Next()
	return frame.Function
}

func (call *Call) panicked(thrown any) {
	if thrown == any(errPlanned) {
		panic(thrown)
	}
	call.mark = "panic"
	value := []reflect.Value{reflect.ValueOf(&thrown).Elem()}
	id, isChosen := journal.record(call, "threw", value)
	if isChosen && change == "opposite" {
		return
	}
	if isChosen && change == "leaves" {
		call.changeLeaves(id, value)
	}
	panic(thrown)
}

func (call *Call) returned(results []reflect.Value) {
	values := results
	var failure reflect.Value
	if last := len(results) - 1; last >= 0 && results[last].Type() == errorType {
		values, failure = results[:last], results[last]
	}
	kind := kindOf(values)
	hasFailed := failure.IsValid() && !failure.IsNil()
	if hasFailed {
		kind, values = "threw", results
	}
	id, isChosen := journal.record(call, kind, values)
	switch {
	case !isChosen:
	case change == "throw" && failure.IsValid() && !plan["throw"]["panic"]:
		for _, value := range values {
			value.SetZero()
		}
		failure.Set(reflect.ValueOf(errPlanned))
	case change == "throw":
		panic(errPlanned)
	case change == "opposite" && hasFailed:
		failure.SetZero()
	case change == "opposite":
		attempt(func() { reverse(values) })
	default:
		call.changeLeaves(id, values)
	}
}

// foundFlag returns the last of several results if it is a boolean. By custom that says whether there is a result at all.
func foundFlag(values []reflect.Value) (reflect.Value, bool) {
	if len(values) < 2 || values[len(values)-1].Kind() != reflect.Bool {
		return reflect.Value{}, false
	}
	return values[len(values)-1], true
}

func kindOf(values []reflect.Value) string {
	if len(values) == 1 && held(values[0]).Kind() == reflect.Bool {
		return textOfScalar(held(values[0]))
	}
	if flag, has := foundFlag(values); has && !flag.Bool() {
		return "empty"
	}
	for _, value := range values {
		if !isEmpty(value) {
			return "value"
		}
	}
	return "empty"
}

func reverse(values []reflect.Value) {
	if flag, has := foundFlag(values); has {
		flag.SetBool(!flag.Bool())
	} else if len(values) > 0 {
		setOpposite(values[0])
	}
}

func (call *Call) changeLeaves(id string, values []reflect.Value) {
	chosenIn := func(slot string) visitor {
		return func(path uint32, sort, _ string) bool {
			if sort == "fixed" || way == "wrap" {
				return false
			}
			if change == "leaves" {
				return plan["leaf"][id+" "+slot+":"+hex(path)]
			}
			return sort != "size" || path == root
		}
	}
	if change == "leaves" {
		for at, input := range call.inputs {
			walkInput(input, resultRoom, chosenIn(inputSlot("after", at)))
		}
	}
	walkResults(values, resultRoom, chosenIn("result"))
}
