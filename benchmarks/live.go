//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
)

func init() { roles["service"] = runService }

// runService parks goroutines as a busy server has them. For each line of its input it prints the longest
// time since the line before for which it could not run, and for the line "dump" it first dumps itself.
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
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if lines.Text() == "dump" {
			if err := pprof.Lookup("goroutine").WriteTo(io.Discard, 2); err != nil {
				return err
			}
		}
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

// measureLive reads one running process in three ways, in turns, and prints a table of its own.
func (b bench) measureLive() error {
	// Delve needs the debug information that go run leaves out.
	executable := filepath.Join(b.dir, "service")
	if output, err := exec.Command("go", "build", "-o", executable, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	target := exec.Command(executable, "service", strconv.Itoa(many))
	orders, inErr := target.StdinPipe()
	answers, outErr := target.StdoutPipe()
	if err := errors.Join(inErr, outErr, target.Start()); err != nil {
		return err
	}
	defer orders.Close()
	ask := func(order string) (pause time.Duration, err error) {
		fmt.Fprintln(orders, order)
		_, err = fmt.Fscanln(answers, &pause)
		return pause, err
	}
	ways := []struct {
		name, script, order string
		check               func() error // that the script was not fast for having read too little
		samples             []sample
		pauses              []time.Duration
	}{
		{name: "`taskdump analyze --pid N --count 1`", script: `"$TASKDUMP" analyze --format json --count 1 --pid "$1"`,
			check: func() error { return b.checkCount(row{tasks: many + 2}) }}, // With main and the watch for pauses.
		{name: "The process's own `debug=2` dump", order: "dump"},
		{name: "`dlv attach`, `goroutines -t`", script: `dlv attach --allow-non-terminal-interactive "$1" <<-EOF
			goroutines -t
			quit
			n
			EOF`, check: func() error { return exec.Command("grep", "-q", `^\[1000.. goroutines\]`, b.output()).Run() }},
	}
	for range b.runs {
		for i := range ways {
			way := &ways[i]
			if _, err := ask(""); err != nil {
				return err
			}
			var s sample
			var err error
			if way.script != "" {
				if s, err = b.run(way.script, strconv.Itoa(target.Process.Pid)); err != nil {
					return err
				}
			}
			start := time.Now()
			pause, err := ask(way.order)
			if way.script == "" {
				s.wall = time.Since(start)
			} else if err == nil {
				err = way.check()
			}
			if err != nil {
				return err
			}
			way.samples, way.pauses = append(way.samples, s), append(way.pauses, pause)
		}
	}
	fmt.Println("| Way | Time | × taskdump | Peak memory | Longest gap in the process |\n|---|--:|--:|--:|--:|")
	for _, way := range ways {
		s, peak := median(way.samples), ""
		if s.peak > 0 {
			peak = humanize.Bytes(s.peak)
		}
		slices.Sort(way.pauses)
		fmt.Printf("| %s | %.2f s | %.1f | %s | %.3f s |\n", way.name, s.wall.Seconds(), s.wall.Seconds()/median(ways[0].samples).wall.Seconds(),
			peak, way.pauses[len(way.pauses)/2].Seconds())
	}
	return nil
}
