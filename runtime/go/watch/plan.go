// Package watch is what watched code calls. It reports each result that goes to the test, and changes those that the
// run names. src/execution/watching.ts explains the terms.
package watch

import (
	"branchmark/probe"
	"strings"
)

// plan has the values of each setting: call, leaf, change, way, throw, enum and module.
var plan = readPlan()

var (
	change = only("change")
	way    = only("way")
)

func readPlan() map[string]map[string]bool {
	settings := map[string]map[string]bool{}
	for _, line := range probe.Plan() {
		name, value, _ := strings.Cut(line, " ")
		if settings[name] == nil {
			settings[name] = map[string]bool{}
		}
		settings[name][value] = true
	}
	return settings
}

func only(setting string) string {
	for value := range plan[setting] {
		return value
	}
	return ""
}
