package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// The name of the result for a panic before the first test.
const loading = "(loading)"

// runTests starts the program as often as it must. A panic ends the process, and the tests after it still have to run.
func runTests(job request) reply {
	defer clearScratch()
	answer := reply{Ended: "finished"}
	deadline := time.Now().Add(time.Duration(job.Limits.WallSeconds * float64(time.Second)))
	for left := job.Tests; len(left) > 0; {
		ran := execute(job, left, job.Limits.CPUSeconds-answer.CPUMillis/1000, deadline)
		answer.CPUMillis += ran.cpuSeconds * 1000
		answer.Output += ran.output[:min(len(ran.output), max(0, outputBytes-len(answer.Output)))]
		record := readRecord(ran, job.File, left)
		answer.Lines = append(answer.Lines, record.lines...)
		crash := record.crashIn(ran)

		switch {
		case ran.timedOut || crash.says("all goroutines are asleep"):
			return reply{Ended: "timeout", Output: answer.Output}
		case crash.says("out of memory") || crash.says("cannot allocate memory"):
			return reply{Ended: "crashed", Reason: "The test ran out of memory.", Output: answer.Output}
		case crash != nil:
			record.blame(crash)
		case len(record.open) > 0 || (len(record.ended) < len(left) && ran.how != "code 0"):
			reason := fmt.Sprintf("The test's process ended with %s before its tests did.", ran.how)
			return reply{Ended: "crashed", Reason: reason, Output: answer.Output}
		}

		for _, test := range record.ended {
			left = slices.DeleteFunc(slices.Clone(left), func(name string) bool { return name == test.Name })
			if test.skipped {
				answer.Skipped++
			} else {
				answer.Tests = append(answer.Tests, test)
			}
		}
		if crash == nil || record.ended[0].Name == loading {
			// A TestMain chose not to run these.
			answer.Skipped += len(left)
			break
		}
	}
	return answer
}

// says reports whether this is a fatal error of the runtime with these words. A panic can say anything.
func (crash *failure) says(words string) bool {
	return crash != nil && crash.Type == fatalError && strings.Contains(crash.Message, words)
}
