// Package probe is compiled into every test program. It tells the supervisor what the tests did.
package probe

import (
	"io"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// The supervisor listens here. The name is private to the sandbox's network namespace.
const address = "@branchmark"

var (
	channel *os.File
	sending sync.Mutex
	token   string
	slot    int
	plan    []string
)

// Every file of a test imports this package, so this runs before any code of the test.
// The supervisor answers each process once.
func init() {
	settings := connect()
	head, rest, _ := strings.Cut(settings, "\n")
	words := strings.Fields(head)
	if len(words) != 2 {
		println("This test program works only in a process that its run started.")
		os.Exit(1)
	}
	token = words[0]
	slot, _ = strconv.Atoi(words[1])
	plan = strings.Split(rest, "\n")
	// A panic that nothing recovers is then known from the runtime's own report, and not from an exit code.
	debug.SetCrashOutput(channel, debug.CrashOptions{})
}

// connect returns the run's settings, or nothing if the supervisor gives none.
func connect() string {
	descriptor, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil || syscall.Connect(descriptor, &syscall.SockaddrUnix{Name: address}) != nil {
		return ""
	}
	channel = os.NewFile(uintptr(descriptor), address)
	settings, _ := io.ReadAll(channel)
	return string(settings)
}

// Report sends one line to the supervisor.
func Report(line string) {
	sending.Lock()
	defer sending.Unlock()
	channel.WriteString(token + line + "\n")
}

// Plan returns the lines that say what a watched run is to change.
func Plan() []string {
	return plan
}
