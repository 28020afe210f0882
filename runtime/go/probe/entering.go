package probe

import (
	"strconv"
	"sync/atomic"
)

// A project with more functions than this is not traced. Memory that is never touched costs nothing.
const MostFunctions = 1 << 20

var (
	// The period changes whenever a test begins or ends, so that each test reports the functions that it enters.
	period     atomic.Uint32
	reportedIn [MostFunctions]atomic.Uint32
)

// Enter is the first statement of each traced function.
func Enter(function int) {
	if reportedIn[function].Load() != period.Load()+1 {
		reportEntry(function)
	}
}

func reportEntry(function int) {
	reportedIn[function].Store(period.Load() + 1)
	Report("entered " + strconv.Itoa(function))
}

// Slot says which copy of a merged function's body is to run. Only the builder knew which copies are the buggy twin's.
func Slot() int {
	Enter(0)
	return slot
}
