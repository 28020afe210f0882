package watch

import (
	"context"
	"runtime/pprof"
	"unsafe"
)

// A profiler's label is the only value that a goroutine can keep for itself. Here one marks the goroutines on which
// production code is running. A goroutine that such code starts inherits it, and is none of the test's business either.
// The runtime promises to keep these two functions for packages that link to them.

//go:linkname label runtime/pprof.runtime_getProfLabel
func label() unsafe.Pointer

//go:linkname setLabel runtime/pprof.runtime_setProfLabel
func setLabel(unsafe.Pointer)

var inProduction = newLabel()

func newLabel() unsafe.Pointer {
	defer setLabel(label())
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("code", "production")))
	return label()
}
