//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// serviceTasks is the goroutines of the service: with main, the listener and the watch for pauses.
const serviceTasks = many + 3

// A target is the running service.
type target struct {
	pid, url string
	orders   io.WriteCloser // Closing it ends the service.
	answers  io.Reader
}

// startService builds the service in dir, and runs it.
func startService(dir string) (*target, error) {
	// Delve needs the debug information that go run leaves out.
	executable := filepath.Join(dir, "service")
	goCommand("build", "-o", executable, ".")
	child := exec.Command(executable, "service", strconv.Itoa(many))
	orders, inErr := child.StdinPipe()
	answers, outErr := child.StdoutPipe()
	if err := errors.Join(inErr, outErr, child.Start()); err != nil {
		return nil, err
	}
	t := &target{pid: strconv.Itoa(child.Process.Pid), orders: orders, answers: answers}
	_, err := fmt.Fscanln(answers, &t.url)
	return t, err
}

// longestPause returns the longest time since the last call for which the service could not run.
func (t *target) longestPause() (pause time.Duration, err error) {
	fmt.Fprintln(t.orders)
	_, err = fmt.Fscanln(t.answers, &pause)
	return pause, err
}

func init() { roles["service"] = runService }

// runService parks goroutines as a busy server has them. It prints the URL of its dump, and then
// its longest pause for each line of its input.
func runService(count string) error {
	total, err := strconv.Atoi(count)
	if err != nil {
		return err
	}
	s := &service{jobs: make(chan int)}
	s.mu.Lock()
	var parked sync.WaitGroup
	for i := range total {
		parked.Add(1)
		go s.handle(i, 8+i%8, &parked)
	}
	parked.Wait()
	var longest atomic.Int64
	go func() {
		for last := time.Now(); ; last = time.Now() {
			time.Sleep(time.Millisecond)
			longest.Store(max(longest.Load(), int64(time.Since(last))))
		}
	}()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go func() { check(http.Serve(listener, pprof.Handler("goroutine"))) }()
	fmt.Printf("http://%s/?debug=2\n", listener.Addr())
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		time.Sleep(2 * time.Millisecond)
		fmt.Println(longest.Swap(0))
	}
	return nil
}

type service struct {
	jobs chan int
	mu   sync.Mutex
}

//go:noinline
func (s *service) handle(request, depth int, parked *sync.WaitGroup) {
	if depth > 0 {
		s.handle(request, depth-1, parked)
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	parked.Done()
	switch request / 8 % kindsOfWait {
	case 0:
		select {
		case <-ctx.Done():
		case <-s.jobs:
		}
	case 1:
		<-ctx.Done()
	case 2:
		time.Sleep(time.Hour)
	default:
		s.mu.Lock()
		defer s.mu.Unlock()
	}
}
