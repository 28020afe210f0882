package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"syscall"
)

const (
	address      = "@branchmark"
	backlog      = 128
	channelBytes = 64 << 20
)

// channels gives each process of the test program the run's settings, and keeps what the process then says.
type channels struct {
	job      request
	token    string
	listener int
	reading  sync.WaitGroup
	first    strings.Builder
	others   []*strings.Builder
}

func listen(job request) *channels {
	listener, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	must(err)
	must(syscall.Bind(listener, &syscall.SockaddrUnix{Name: address}))
	must(syscall.Listen(listener, backlog))
	all := &channels{job: job, token: fmt.Sprintf("%016x", rand.Uint64()), listener: listener}
	all.reading.Add(1)
	return all
}

// A process asks before any code of a test has run in it. So a second request can only be a test's, and gets nothing.
func (all *channels) serve(first int) {
	defer all.reading.Done()
	served := map[int32]bool{}
	for {
		descriptor, _, err := syscall.Accept4(all.listener, syscall.SOCK_CLOEXEC)
		if errors.Is(err, syscall.EINTR) || errors.Is(err, syscall.ECONNABORTED) {
			continue
		}
		if err != nil {
			return
		}
		peer, err := syscall.GetsockoptUcred(descriptor, syscall.SOL_SOCKET, syscall.SO_PEERCRED)
		if err != nil || served[peer.Pid] || !all.runsProgram(peer.Pid) {
			syscall.Close(descriptor)
			continue
		}
		served[peer.Pid] = true
		said := &all.first
		if int(peer.Pid) != first {
			said = &strings.Builder{}
			all.others = append(all.others, said)
		}
		all.reading.Add(1)
		go all.talk(descriptor, said)
	}
}

// Some tests run a copy of their own program, so the path proves nothing.
func (all *channels) runsProgram(pid int32) bool {
	running, err := os.Stat(fmt.Sprintf("/proc/%d/exe", pid))
	program, programErr := os.Stat(all.job.Program)
	return err == nil && programErr == nil && running.Size() == program.Size()
}

func (all *channels) talk(descriptor int, said *strings.Builder) {
	defer all.reading.Done()
	channel := os.NewFile(uintptr(descriptor), address)
	defer channel.Close()
	fmt.Fprintf(channel, "%s %d\n%s", all.token, all.job.Slot, strings.Join(all.job.Plan, "\n"))
	syscall.Shutdown(descriptor, syscall.SHUT_WR)
	io.Copy(said, io.LimitReader(channel, channelBytes))
}

// close is called once every process has ended. It returns what the first one said, and what the others did.
func (all *channels) close() (string, string) {
	syscall.Shutdown(all.listener, syscall.SHUT_RDWR)
	all.reading.Wait()
	syscall.Close(all.listener)
	var others strings.Builder
	for _, said := range all.others {
		others.WriteString(said.String() + "\n")
	}
	return all.first.String(), others.String()
}
