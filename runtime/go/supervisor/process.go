package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

const (
	outputBytes = 256 << 10
	// The kernel's count of CPU time can be a little behind the one by which it kills.
	cpuSlackSeconds = 0.5
)

// execution is one process of the test program, with all that it started.
type execution struct {
	token string
	// said came over the channel of the first process, and childrenSaid over all others.
	said, childrenSaid string
	output             string
	// how is such as "code 2" or "signal 9".
	how        string
	cpuSeconds float64
	timedOut   bool
}

func execute(job request, tests []string, cpuSeconds float64, deadline time.Time) execution {
	channels := listen(job)
	nothing, err := os.Open(os.DevNull)
	must(err)
	defer nothing.Close()
	reader, writer, err := os.Pipe()
	must(err)
	defer reader.Close()

	arguments := []string{job.Program, "-test.run=^(" + strings.Join(tests, "|") + ")$"}
	// Watched runs are compared call by call, so their goroutines must take turns in the same order each time.
	threads := "GOMAXPROCS=2"
	if len(job.Plan) > 0 {
		threads = "GOMAXPROCS=1"
	}
	process, err := os.StartProcess(job.Program, arguments, &os.ProcAttr{
		Dir:   job.Dir,
		Env:   append([]string{threads, "PWD=" + job.Dir}, os.Environ()...),
		Files: []*os.File{nothing, writer, writer},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	must(err)
	writer.Close()
	// The process waits for its settings, so no test has started yet.
	limitCPU(process.Pid, cpuSeconds)
	go channels.serve(process.Pid)
	output := make(chan string)
	go func() { output <- startAndEnd(reader) }()

	timer := time.AfterFunc(time.Until(deadline), func() { process.Kill() })
	state, err := process.Wait()
	must(err)
	wasInTime := timer.Stop()
	killDescendants()

	ran := execution{token: channels.token, output: <-output, how: fmt.Sprint("code ", state.ExitCode())}
	ran.said, ran.childrenSaid = channels.close()
	ran.cpuSeconds = (state.UserTime() + state.SystemTime()).Seconds()
	ran.timedOut = !wasInTime || ran.cpuSeconds > cpuSeconds
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		ran.how = fmt.Sprint("signal ", int(status.Signal()))
	}
	return ran
}

// A Go program ignores the signal of the soft limit, so only the hard one counts.
func limitCPU(pid int, seconds float64) {
	most := uint64(math.Ceil(max(0, seconds) + cpuSlackSeconds))
	limit := syscall.Rlimit{Cur: most, Max: most}
	syscall.RawSyscall6(syscall.SYS_PRLIMIT64, uintptr(pid), syscall.RLIMIT_CPU, uintptr(unsafe.Pointer(&limit)), 0, 0, 0)
}

// startAndEnd reads all of a stream in bounded memory. The end is kept, since a fatal error is named there.
func startAndEnd(reader io.Reader) string {
	const half = outputBytes / 2
	start, _ := io.ReadAll(io.LimitReader(reader, half))
	var end []byte
	for {
		more, _ := io.ReadAll(io.LimitReader(reader, half))
		if len(more) == 0 {
			return string(start) + string(end)
		}
		end = append(end, more...)
		end = end[max(0, len(end)-half):]
	}
}

func killDescendants() {
	for {
		ended, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if ended > 0 {
			continue
		}
		for _, child := range children() {
			syscall.Kill(-child, syscall.SIGKILL)
			syscall.Kill(child, syscall.SIGKILL)
		}
		time.Sleep(time.Millisecond)
	}
}

func children() []int {
	var found []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// After the program's name in parentheses come the state and the parent.
		stat, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "stat"))
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(fields) > 1 && fields[1] == strconv.Itoa(os.Getpid()) {
			found = append(found, pid)
		}
	}
	return found
}

// clearScratch empties the folders that the command line names, so that a run leaves nothing for the next.
func clearScratch() {
	for _, scratch := range os.Args[1:] {
		entries, _ := os.ReadDir(scratch)
		for _, entry := range entries {
			path := filepath.Join(scratch, entry.Name())
			filepath.WalkDir(path, func(inner string, entry fs.DirEntry, _ error) error {
				if entry != nil && entry.IsDir() {
					os.Chmod(inner, 0o700)
				}
				return nil
			})
			os.RemoveAll(path)
		}
	}
}
