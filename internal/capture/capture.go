// Package capture takes a series of dumps from running processes: Go from its memory or through its pprof server,
// and a JVM through a Spring actuator or its attach socket. It writes them in a layout that package parse sorts rightly:
//
//	DIR/TARGET/TIME/FILE
//
// It asks only for what the rules read, says what will pause a process before doing it, and asks no
// more of a process that has failed to answer.
package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Options say how to capture. Count, Interval and Timeout must be positive.
type Options struct {
	Count    int           // snapshots of each target
	Interval time.Duration // from the start of one snapshot to the start of the next
	Timeout  time.Duration // for each request or command
	Header   http.Header   // sent to every URL target
	Full     bool          // take all the evidence, even of a process that is large or short of memory

	Agent      bool // load an agent into a JVM whose own dump of virtual threads can crash it
	Coroutines bool // have a JVM print its Kotlin coroutines to its standard output with each snapshot

	// Closing Stop ends the series early but in good order. Cancelling the context also gives up
	// waiting for a JVM to stop its recording.
	Stop <-chan struct{}

	// Say, if not nil, is told what is about to happen, and what was left out. Targets call it concurrently.
	Say func(target, message string)

	// Keep, if not empty, is the folder in which [Read] leaves the files.
	Keep string

	temporary bool // the files are deleted once they are read
	depth     Depth
}

// A Depth says how much a process is asked for.
type Depth int

// The depths, the deepest first.
const (
	Everything Depth = iota
	DumpsOnly        // no recording, delay profile or leak profile
	cheapest         // what can be repeated for days: no full Go dump, heap walk, agent or coroutine dump either
)

// window is the planned time from the first snapshot to the last.
func (o Options) window() time.Duration { return time.Duration(o.Count-1) * o.Interval }

// A Result is what one target gave.
type Result struct {
	Target    string
	Folder    string
	Snapshots int
	Err       error // why there are fewer snapshots than were asked for
}

var errStopped = errors.New("interrupted")

// Run captures all targets at once, each into its own folder under dir. Earlier captures there are
// left as they are. Run itself fails only if dir cannot be made.
func Run(ctx context.Context, targets []Target, dir string, options Options) ([]Result, error) {
	if err := os.MkdirAll(dir, privateFolder); err != nil {
		return nil, err
	}
	targets = Distinct(targets)
	results := make([]Result, len(targets))
	var running sync.WaitGroup
	for i, folder := range folderNames(targets) {
		s := &series{Options: options, target: targets[i], folder: filepath.Join(dir, folder)}
		running.Go(func() { results[i] = s.run(ctx) })
	}
	running.Wait()
	return results, nil
}

// A source is one way into a process.
type source interface {
	// snapshot writes the dumps of one moment.
	snapshot(ctx context.Context, m *moment) error
	// watch starts to measure the waits that end between snapshots. Like finish, it fails only if the
	// process has ended.
	watch(ctx context.Context) error
	// finish ends what the source has started, and adds what it measured to the last moment.
	finish(ctx context.Context, last *moment, how ending) error
}

// An ending is the way in which the snapshots came to an end.
type ending int

const (
	completed ending = iota
	stopped
	failed // so the process is asked for nothing that it can be spared
)

func endingOf(err error) ending {
	switch {
	case err == nil:
		return completed
	case errors.Is(err, errStopped):
		return stopped
	}
	return failed
}

// A series is the capture of one target.
type series struct {
	Options
	target Target
	folder string // empty if the snapshots stay in memory
	said   sync.Map
	missed error // why a snapshot is missing, although the series went on

	packed  []*Snapshot // those
	process *process    // if an earlier series has found it
}

func (s *series) run(ctx context.Context) Result {
	work, cancel := s.untilStopped(ctx)
	defer cancel()
	result := Result{Target: s.target.name, Folder: s.folder}
	from, err := s.open(ctx) // An attach that is broken off leaves a file in the JVM's folder.
	if err == nil {
		var last *moment
		last, result.Snapshots, err = s.take(ctx, work, from)
		err = cmp.Or(from.finish(ctx, last, endingOf(err)), err, s.missed)
	}
	if result.Err = err; err != nil && result.Snapshots > 0 && result.Snapshots < s.Count {
		result.Err = fmt.Errorf("only %d of %d snapshots: %w", result.Snapshots, s.Count, err)
	}
	return result
}

// stopGrace lets an answer that is on its way arrive, since the process has already paid for it.
const stopGrace = 2 * time.Second

// untilStopped returns a context that also ends soon after Stop is closed.
func (s *series) untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-s.Stop:
			time.AfterFunc(stopGrace, func() { cancel(errStopped) })
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (s *series) isStopped() bool {
	select {
	case <-s.Stop:
		return true
	default:
		return false
	}
}

func (s *series) open(ctx context.Context) (source, error) {
	if s.target.url != nil {
		return newServer(s), nil
	} else if !s.target.isLive() {
		s.Count = 1
		return coreFile{Target: s.target}, nil
	}
	return openLocal(ctx, s)
}

// take stops at the first failure: more requests would only pile up in a process that is in trouble.
// Nothing piles up in a server that has gone, so that is asked again, in case it restarts.
// The dumps come first, so that a process that dies of its trouble has given at least those.
func (s *series) take(ctx, work context.Context, from source) (last *moment, taken int, err error) {
	var next time.Time
	watching := false
	for turn := 1; turn <= s.Count; turn++ {
		select {
		case <-time.After(time.Until(next)):
		case <-s.Stop:
		case <-work.Done():
			return last, taken, context.Cause(work)
		}
		if s.isStopped() {
			return last, taken, errStopped
		}
		began := time.Now()
		m := s.newMoment(began)
		err := from.snapshot(work, m)
		if m.files > 0 {
			last, taken = m, taken+1
		}
		// A slow dump must not be followed at once by the next, or the process would do nothing else.
		next = time.Now().Add(max(s.Interval-time.Since(began), s.Interval/2))
		switch more := turn < s.Count; {
		case more && taken > 0 && s.folder != "" && isDisconnected(err):
			s.say("the server has gone, and is asked again for each snapshot in case it restarts")
			s.missed, watching = err, false
		case err != nil:
			return last, taken, err
		case more && !watching && s.depth == Everything && !s.isStopped():
			watching = true
			if err := from.watch(ctx); err != nil {
				return last, taken, err
			}
		}
	}
	return last, taken, nil
}

func (s *series) newMoment(at time.Time) *moment {
	if s.folder != "" {
		return newMoment(s.folder, at)
	}
	m := &moment{packed: &Snapshot{Time: at}}
	s.packed = append(s.packed, m.packed)
	return m
}

// IsGone reports whether an error says that the process has ended, or that nothing listens on its port.
func IsGone(err error) bool {
	const refusedOnWindows = syscall.Errno(10061)
	return errors.Is(err, errEnded) || errors.Is(err, errGone) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, refusedOnWindows)
}

var errGone = errors.New("the process has ended")

// isDisconnected reports whether a server refused the connection, or dropped it as a dying process does.
func isDisconnected(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && strings.HasPrefix(failure.Net, "tcp") && !failure.Timeout() || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// say passes a message on, the first time only.
func (s *series) say(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	key := message
	if s.depth == cheapest { // Over days, the figures and paths in a message would make it new again and again.
		key = format
	}
	if _, repeated := s.said.LoadOrStore(key, true); !repeated && s.Say != nil {
		s.Say(s.target.name, message)
	}
}

// A timeout is the cause of a request or command that took too long.
type timeout time.Duration

func (t timeout) Error() string {
	return fmt.Sprintf("no whole answer within %s: the process is frozen or overloaded (--timeout waits longer)", time.Duration(t))
}

// within runs step with a time limit. If the context ends it, the error is the reason for that.
func within(ctx context.Context, limit time.Duration, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeout(limit))
	defer cancel()
	err := step(ctx)
	if err != nil && ctx.Err() != nil && !errors.Is(err, context.Cause(ctx)) && !errors.Is(err, errEnded) {
		return context.Cause(ctx)
	}
	return err
}
