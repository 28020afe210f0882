// The supervisor runs a compiled test program, once for each request. A request is a line of JSON on standard input.
// Its reply is a line on standard output that starts with the request's token.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"syscall"
)

const (
	setDumpable       = 4
	setChildSubreaper = 36
)

type request struct {
	Token   string
	Program string
	// Dir is the folder of the package.
	Dir string
	// File is the name of the test file, without its folder.
	File  string
	Tests []string
	Slot  int
	// Plan is for a watched run.
	Plan   []string
	Limits struct{ CPUSeconds, WallSeconds float64 }
}

type failure struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	Stack   string `json:"stack"`
}

type result struct {
	Name    string   `json:"name"`
	Entered []int    `json:"entered,omitempty"`
	Failure *failure `json:"failure,omitempty"`
	skipped bool
}

type reply struct {
	Ended     string    `json:"ended"`
	Reason    string    `json:"reason"`
	Output    string    `json:"output"`
	CPUMillis float64   `json:"cpuMillis"`
	Tests     []*result `json:"tests,omitempty"`
	Skipped   int       `json:"skipped"`
	// Lines has what the run's processes said of the functions that they entered, and of their calls.
	Lines []string `json:"lines,omitempty"`
}

func main() {
	// Tests run as the same user. This keeps them out of this process's memory and descriptors.
	syscall.RawSyscall(syscall.SYS_PRCTL, setDumpable, 0, 0)
	// Whatever a test leaves running becomes a child of this process, and can be found.
	syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0)
	requests := json.NewDecoder(os.Stdin)
	for {
		var next request
		if requests.Decode(&next) != nil {
			return
		}
		answer := reply{}
		// The first request only asks whether this process has started.
		if next.Program != "" {
			answer = runTests(next)
		}
		text, err := json.Marshal(answer)
		must(err)
		fmt.Printf("%s%s\n", next.Token, text)
	}
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
