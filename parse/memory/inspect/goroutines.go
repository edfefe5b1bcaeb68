package inspect

import (
	"context"
	"slices"
	"strings"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
	"taskdump/parse/memory"
)

const (
	maxAttempts = 3

	// The scheduler takes a goroutine off its CPU about every 20 ms, for some microseconds. Only then does
	// memory say exactly where it is, so this is how long such goroutines are watched.
	maxWatchTime = 100 * time.Millisecond
)

// A goroutineReader is one read of all goroutines.
type goroutineReader struct {
	batch
	file           *memory.File
	notes          []note // for each of the file's goroutines
	possibleClaims []possibleClaim
	stamps         map[time.Duration]bool // the times that collections have left on parked goroutines

	frames map[memory.Frame]int
	stacks map[stackKey]int
	traces map[string]*trace
	walked []frame
	key    []byte
}

// A note is what the file does not keep of a goroutine.
type note struct {
	address uint64
	since   time.Duration
	object  uint64
}

type stackKey struct {
	trace   *trace
	creator uint64
	status  uint32
	reason  uint8
	locked  bool
}

func newGoroutineReader(p *Program, size int) *goroutineReader {
	size = min(size, 1<<20) // The rest may all be dead, or no goroutines at all.
	return &goroutineReader{
		batch:  batch{Program: p, starts: map[uint64]origin{}},
		file:   &memory.File{Origin: memory.Origin{Go: p.release, Release: p.build}, Goroutines: make([]memory.Goroutine, 0, size)},
		notes:  make([]note, 0, size),
		stamps: map[time.Duration]bool{},
		frames: map[memory.Frame]int{}, stacks: map[stackKey]int{}, traces: map[string]*trace{},
	}
}

// take reads all goroutines in large batches, and those that moved meanwhile one by one until they stand still.
func (c *goroutineReader) take(ctx context.Context, addresses []uint64) error {
	moving, err := c.pass(ctx, addresses, batchSize, c.frozen)
	c.file.Retried = len(moving)
	deadline := time.Now().Add(maxWatchTime)
	for attempt := 1; err == nil && len(moving) > 0; attempt++ {
		moving, err = c.pass(ctx, moving, 1, attempt >= maxAttempts && time.Now().After(deadline))
	}
	return err
}

// pass returns the goroutines that have to be read again. The last pass keeps what there is of those.
func (c *goroutineReader) pass(ctx context.Context, addresses []uint64, size int, last bool) (moving []uint64, err error) {
	for len(addresses) > 0 {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err := c.read(addresses[:min(size, len(addresses))]); err != nil {
			return nil, err
		}
		for i := range c.reads {
			s := &c.reads[i]
			if s.outcome == postponed {
				break
			}
			if addresses = addresses[1:]; !c.admit(s, last) {
				moving = append(moving, s.address)
			}
		}
	}
	return moving, nil
}

// admit reports whether a goroutine is done with.
func (c *goroutineReader) admit(s *goroutineRead, last bool) bool {
	if s.outcome == unsound {
		if last {
			c.file.Lost++
		}
		return last
	}
	if s.isParked() {
		c.stamps[time.Duration(s.g.u64(c.layout.g.since))] = true
	}
	var t *trace
	switch {
	case s.outcome == hidden:
		return true
	case s.outcome == steady:
		t = c.traceOf(s)
	case !last:
		return false
	case c.frozen && s.outcome == running:
		t = c.traceOnThread(s)
	default:
		if *s = (goroutineRead{address: s.address, g: s.g, status: statusRunning}); !c.frozen {
			t = c.estimate(s)
		}
	}
	if c.originOf(s) != finalizer || t != nil && slices.ContainsFunc(t.frames, func(f frame) bool { return !golang.IsPlumbing(f.name) }) {
		c.add(s, t)
	}
	return true
}

func (c *goroutineReader) traceOf(s *goroutineRead) *trace {
	return c.unwind(s.stack, s.start, s.g.u64(c.layout.g.top)-s.sp)
}

func isRuntime(function string) bool { return strings.HasPrefix(function, "runtime.") }

// add lists a goroutine. Its trace is nil if it has none.
func (c *goroutineReader) add(s *goroutineRead, t *trace) {
	l := &c.layout.g
	g := memory.Goroutine{ID: graph.TaskID(s.g.u64(l.id)), Stack: c.stackIndex(s, t), Labels: s.labels, Channels: s.channels}
	if c.file.Stacks[g.Stack].Creator != nil { // Otherwise the runtime has started it.
		g.Parent = graph.TaskID(s.g.u64(l.parent))
	}
	n := note{address: s.address}
	if s.isParked() || s.status == statusSyscall {
		n.since = time.Duration(s.g.u64(l.since))
	}
	if t != nil {
		g.Lock, g.Socket, n.object = lockOf(s, t), c.socketOf(s, t), objectOf(s, t)
		if t.seen++; t.seen <= golang.ReceiversPerGroup && !c.file.Stacks[g.Stack].Estimated { // A stale frame may hold anything.
			g.Receivers = receiversOf(s, t)
		}
		c.notePossibleClaims(s, t, len(c.notes))
	}
	c.file.Goroutines, c.notes = append(c.file.Goroutines, g), append(c.notes, n)
}

func receiversOf(s *goroutineRead, t *trace) (receivers []memory.Receiver) {
	for _, f := range t.methods {
		if address := s.stack.u64(f.argument()); address != 0 {
			receivers = append(receivers, memory.Receiver{Address: graph.Address(address), Frame: f.shown})
		}
	}
	return receivers
}

func (c *goroutineReader) frameIndex(f memory.Frame) int {
	index, ok := c.frames[f]
	if !ok {
		index = len(c.file.Frames)
		c.frames[f], c.file.Frames = index, append(c.file.Frames, f)
	}
	return index
}

func (c *goroutineReader) stackIndex(s *goroutineRead, t *trace) int {
	l := &c.layout.g
	key := stackKey{trace: t, creator: s.g.u64(l.creator), status: s.status, locked: s.g.u64(l.locked) != 0}
	if s.isParked() {
		key.reason = s.g.u8(l.reason)
	}
	index, ok := c.stacks[key]
	if ok {
		return index
	}
	stack := memory.Stack{State: c.state(key), Locked: key.locked, Leaked: s.status == statusLeaked}
	if t != nil {
		stack.Frames, stack.Truncated, stack.Crash = t.shown, t.truncated, t.crash
		stack.Estimated = s.status == statusRunning && !c.frozen
	}
	// A traceback gives the line of the go statement, but the function that this was inlined into.
	if creator := c.siteAt(siteKey{pc: key.creator}); creator != nil && isShown(creator.calls[len(creator.calls)-1], "", false) {
		at := creator.calls[0].Frame
		at.Function = creator.name
		stack.Creator = []int{c.frameIndex(at)}
	}
	c.stacks[key], c.file.Stacks = len(c.file.Stacks), append(c.file.Stacks, stack)
	return len(c.file.Stacks) - 1
}

func (c *goroutineReader) state(key stackKey) string {
	if key.reason != 0 {
		return c.waitReason(key.reason)
	}
	return map[uint32]string{
		statusRunnable: "runnable", statusRunning: "running", statusSyscall: "syscall",
		statusWaiting: "waiting", statusPreempted: "preempted", statusLeaked: "leaked",
	}[key.status]
}
