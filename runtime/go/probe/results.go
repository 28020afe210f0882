package probe

import (
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
)

// test is what testing.T and testing.F have in common.
type test interface {
	Name() string
	Cleanup(func())
	Failed() bool
	Skipped() bool
}

func announce(event, name, file string) {
	Report(event + " " + name + " " + file)
	period.Add(1)
}

// Test is the first statement of each test function.
func Test(t test, name, file string) {
	if !isCalledByTesting() || t.Name() != name {
		return
	}
	announce("began", name, file)
	// The first clean-up to be added is the last to run. Every subtest has ended by then, even a parallel one.
	t.Cleanup(func() {
		switch {
		case t.Failed():
			announce("failed", name, file)
		case t.Skipped():
			announce("skipped", name, file)
		default:
			announce("passed", name, file)
		}
	})
}

// Example starts each example that has an expected output. The example defers the function that it returns.
func Example(name, file, want string, unordered bool) func() {
	if !isCalledByTesting() {
		return func() {}
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		panic(err)
	}
	announce("began", name, file)
	stdout := os.Stdout
	os.Stdout = writer
	printed := make(chan string)
	go func() {
		text, _ := io.ReadAll(reader)
		reader.Close()
		printed <- string(text)
	}()
	return func() {
		writer.Close()
		os.Stdout = stdout
		got := <-printed
		stdout.WriteString(got)
		if slices.Equal(linesOf(got, unordered), linesOf(want, unordered)) {
			announce("passed", name, file)
		} else {
			announce("failed", name, file)
		}
	}
}

func linesOf(output string, sorted bool) []string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if sorted {
		slices.Sort(lines)
	}
	return lines
}

// A test function that another calls is only a helper of that one.
func isCalledByTesting() bool {
	// This skips runtime.Callers, this function, the one in this file that asks, and the test function.
	const skipped = 4
	var callers [1]uintptr
	runtime.Callers(skipped, callers[:])
	frame, _ := runtime.CallersFrames(callers[:]).Next()
	return strings.HasPrefix(frame.Function, "testing.")
}
