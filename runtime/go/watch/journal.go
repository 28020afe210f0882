package watch

import (
	"branchmark/probe"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// Once a process has made this many calls, those of a function after its first few count as one.
	mostCalls  = 5000
	firstCalls = 200
	// How many values are read of a result and of each input: at first, and once a process has reported mostLeaves.
	resultRoom     = 2000
	inputRoom      = 60
	lateResultRoom = 30
	lateInputRoom  = 8
	mostLeaves     = 100_000
)

// callJournal numbers and reports the calls of a process.
type callJournal struct {
	sync.Mutex
	calls    int
	turns    map[string]int
	reported map[string]bool
	// chosen has the ids of the chosen calls so far, by their inputs and results.
	chosen map[string]string
	leaves atomic.Int64
}

var journal = &callJournal{turns: map[string]int{}, reported: map[string]bool{}, chosen: map[string]string{}}

func (j *callJournal) isLate(name string) bool {
	j.Lock()
	defer j.Unlock()
	return j.calls >= mostCalls && j.turns[name] >= firstCalls
}

func (j *callJournal) room(first, late int) int {
	if j.leaves.Load() < mostLeaves {
		return first
	}
	return late
}

// record reports a call. It returns the id of the chosen call that this one is, or that it repeats.
func (j *callJournal) record(call *Call, kind string, results []reflect.Value) (string, bool) {
	if j.isLate(call.name) {
		return j.recordLate(call.name + " later")
	}
	var leaves []string
	walkResults(results, j.room(resultRoom, lateResultRoom), collector("result", &leaves))
	if len(leaves) >= resultRoom {
		kind = "lazy"
	}
	if call.mark != "" {
		leaves = append(leaves, "result:"+call.mark+":fixed:0")
	}
	leaves = append(leaves, call.before...)
	content := call.name + " " + strings.Join(leaves, " ")
	after := inputLeaves("after", call.inputs)
	j.leaves.Add(int64(len(leaves) + len(after)))

	j.Lock()
	defer j.Unlock()
	id := call.name + " " + strconv.Itoa(j.turns[call.name])
	j.turns[call.name]++
	j.calls++
	probe.Report(strings.Join(slices.Concat([]string{"call", id, kind}, leaves, after), " "))
	if plan["call"][id] {
		j.chosen[content] = id
	}
	id, isChosen := j.chosen[content]
	return id, isChosen
}

func (j *callJournal) recordLate(id string) (string, bool) {
	j.Lock()
	defer j.Unlock()
	if !j.reported[id] {
		j.reported[id] = true
		probe.Report("call " + id + " lazy")
	}
	return id, plan["call"][id]
}

func inputLeaves(when string, inputs []reflect.Value) []string {
	var leaves []string
	for at, input := range inputs {
		walkInput(input, journal.room(inputRoom, lateInputRoom), collector(inputSlot(when, at), &leaves))
	}
	return leaves
}

func inputSlot(when string, at int) string {
	return when + strconv.Itoa(at)
}

func collector(slot string, leaves *[]string) visitor {
	return func(path uint32, sort, text string) bool {
		*leaves = append(*leaves, slot+":"+hex(path)+":"+sort+":"+hex(digest(root, text)))
		return false
	}
}

func hex(number uint32) string {
	return strconv.FormatUint(uint64(number), 16)
}

// digest is FNV-1a, started from another digest.
func digest(start uint32, text string) uint32 {
	hash := start ^ 2166136261
	for at := range len(text) {
		hash = (hash ^ uint32(text[at])) * 16777619
	}
	return hash
}
