package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/clipperhouse/displaywidth"

	"taskdump/report/render"
)

const (
	progressDelay = time.Second // quicker work shows nothing
	progressTick  = 100 * time.Millisecond
)

// A progress shows what slow work is doing, and for how long, on a terminal's standard error.
// Its methods are safe for concurrent use, and complain may be called while it runs.
type progress struct {
	mutex sync.Mutex
	doing string

	// stop erases the line. Call it before writing to standard output; it may be called again.
	stop func()
}

// startProgress shows nothing for the first second, and nothing at all in a log or a pipe.
func startProgress(doing string) *progress {
	if !isTerminal(os.Stderr) || os.Getenv("TERM") == "dumb" {
		return &progress{stop: func() {}}
	}
	return stderr.startProgress(doing, func() int { return terminalWidth(os.Stderr) })
}

func (c *console) startProgress(doing string, width func() int) *progress {
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	p := &progress{doing: doing, stop: sync.OnceFunc(func() {
		close(stopped)
		drawing.Wait()
		c.show("")
	})}
	drawing.Go(func() {
		start := time.Now()
		for wait := progressDelay; ; wait = progressTick {
			select {
			case <-stopped:
				return
			case <-time.After(wait):
				c.show(p.line(time.Since(start), width()))
			}
		}
	})
	return p
}

// say replaces the words, such as "reading" or "120 of 4,000 incidents".
func (p *progress) say(doing string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.doing = doing
}

// line stays short of the width, since a line that wraps cannot be erased.
func (p *progress) line(elapsed time.Duration, width int) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	line := fmt.Sprintf("%c %d s  %s", spinner[int(elapsed/progressTick)%len(spinner)], elapsed/time.Second, render.Plain(hidePasswords(p.doing)))
	if width == 0 {
		return line
	}
	return displaywidth.TruncateString(line, width-1, "…")
}
