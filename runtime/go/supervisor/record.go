package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	fatalError   = "fatal error"
	messageBytes = 4000
)

var (
	// The testing package recovers a test's panic, and panics again.
	repeatedPanic = regexp.MustCompile(`(?s) \[recovered.*|\n\[signal .*`)
	fatalLine     = regexp.MustCompile(`(?m)^fatal error: (.*)$`)
)

// record is what one process of the test program said over its channel.
type record struct {
	open  []*result
	ended []*result
	lines []string
	// crashReport is what the runtime wrote as the process died.
	crashReport string
}

func readRecord(ran execution, file string, wanted []string) *record {
	all := &record{}
	var report strings.Builder
	for _, line := range strings.Split(ran.said, "\n") {
		line, isOurs := strings.CutPrefix(line, ran.token)
		if !isOurs {
			report.WriteString(line + "\n")
			continue
		}
		event, rest, _ := strings.Cut(line, " ")
		name, from, _ := strings.Cut(rest, " ")
		switch {
		case event == "entered":
			all.lines = append(all.lines, line)
			function, _ := strconv.Atoi(rest)
			for _, test := range all.open {
				test.Entered = append(test.Entered, function)
			}
		case event == "call":
			all.lines = append(all.lines, line)
		case from != file || !slices.Contains(wanted, name):
		case event == "began":
			all.open = append(all.open, &result{Name: name})
		default:
			all.end(name, event, ran.output)
		}
	}
	all.crashReport = strings.TrimSpace(report.String())

	// The tests that a child process runs are part of the test that started it.
	for _, line := range strings.Split(ran.childrenSaid, "\n") {
		if line, isOurs := strings.CutPrefix(line, ran.token); isOurs {
			all.lines = append(all.lines, line)
		}
	}
	return all
}

func (all *record) end(name, event, output string) {
	at := slices.IndexFunc(all.open, func(test *result) bool { return test.Name == name })
	if at < 0 {
		return
	}
	test := all.open[at]
	all.open = slices.Delete(all.open, at, at+1)
	all.ended = append(all.ended, test)
	test.skipped = event == "skipped"
	if event == "failed" {
		test.Failure = &failure{Type: "test failure", Message: logOf(name, output)}
	}
}

// logOf finds what a failed test logged. Printed text only words a failure, and never makes one.
func logOf(name, output string) string {
	_, block, _ := strings.Cut(output, "--- FAIL: "+name+" (")
	_, block, _ = strings.Cut(shortened(block), "\n")
	var lines []string
	for _, line := range strings.Split(block, "\n") {
		isLogged := strings.HasPrefix(line, " ") || strings.HasPrefix(name, "Example")
		if !isLogged || line == "FAIL" || strings.HasPrefix(line, "--- FAIL: ") {
			break
		}
		lines = append(lines, strings.TrimPrefix(line, "    "))
	}
	if len(lines) == 0 {
		return name + " failed."
	}
	return strings.Join(lines, "\n")
}

func shortened(text string) string {
	return text[:min(len(text), messageBytes)]
}

// crashIn returns the panic or the fatal error that ended the process, if one did.
func (all *record) crashIn(ran execution) *failure {
	head, stacks, hasStack := strings.Cut("\n"+all.crashReport, "\ngoroutine ")
	if !hasStack || ran.how == "code 0" {
		return nil
	}
	first, _, _ := strings.Cut(stacks, "\n\n")
	stack := "goroutine " + first
	if message, isPanic := strings.CutPrefix(head, "\npanic: "); isPanic {
		message = strings.TrimSpace(repeatedPanic.ReplaceAllString(message, ""))
		return &failure{Type: "panic", Message: shortened(message), Stack: stack}
	}
	// The runtime names a fatal error before it starts its report.
	if found := fatalLine.FindAllStringSubmatch(ran.output, -1); found != nil {
		return &failure{Type: fatalError, Message: shortened(found[len(found)-1][1]), Stack: stack}
	}
	return nil
}

// blame makes the crash the failure of one test. Any other test that it cut short has no result yet.
func (all *record) blame(crash *failure) {
	test := all.culprit(crash.Stack)
	crash.Stack = shortened(crash.Stack)
	test.Failure = crash
	test.skipped = false
	if !slices.Contains(all.ended, test) {
		all.ended = append(all.ended, test)
	}
}

func (all *record) culprit(stack string) *result {
	begun := slices.Concat(all.ended, all.open)
	for _, test := range slices.Backward(begun) {
		for _, after := range []string{"(", ".", " in goroutine"} {
			if strings.Contains(stack, "."+test.Name+after) {
				return test
			}
		}
	}
	// The testing package runs a test's clean-ups before it lets the panic go on, so that test has just ended.
	if len(all.ended) > 0 && strings.Contains(stack, "\ntesting.tRunner") {
		return all.ended[len(all.ended)-1]
	}
	if len(begun) > 0 {
		return begun[len(begun)-1]
	}
	return &result{Name: loading}
}
