package memory

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
	"taskdump/parse/internal/tasklimit"
)

const (
	dumpFormat = "go-memory"
	maxLine    = 4 << 20
)

// Is reports whether head is the start of a [File].
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte(`{"format":"`+formatName+`"`)) }

// A reader turns the lines of a file into a snapshot.
type reader struct {
	*graph.Dump
	lines   *bufio.Scanner
	line    int
	builder *graph.Builder
	frames  []graph.FrameID
	shapes  []graph.Shape
}

var (
	errCut       = errors.New("the file ends before its last goroutine")
	errDamaged   = errors.New("the line is damaged")
	errReference = errors.New("the line refers to a frame or stack that the file lacks")
)

// Read reads a [File], or several that were joined end to end.
func Read(r io.Reader) ([]*graph.Dump, error) {
	var dumps []*graph.Dump
	in := &reader{lines: bufio.NewScanner(r)}
	in.lines.Buffer(make([]byte, 1<<16), maxLine)
	for {
		var h header
		switch err := next(in, &h); {
		case errors.Is(err, errCut) && len(dumps) > 0:
			return dumps, in.lines.Err()
		case err != nil || h.Format != formatName:
			return dumps, fmt.Errorf("line %d is not the header of a Go memory file", in.line)
		case h.Version != version:
			return dumps, fmt.Errorf("this Go memory file has version %d, and this taskdump reads version %d; upgrade it", h.Version, version)
		}
		in.start(h)
		dumps = append(dumps, in.Dump)
		if err := in.readBody(h); err != nil {
			in.Lose("line "+strconv.Itoa(in.line), err.Error())
			in.MarkPartial()
			return dumps, in.lines.Err()
		}
		in.Ended = true
	}
}

var lenient = jsontext.AllowDuplicateNames(true)

func next[T header | Frame | Stack | Goroutine](in *reader, into *T) error {
	if in.line++; !in.lines.Scan() {
		return errCut
	}
	if json.Unmarshal(in.lines.Bytes(), into, lenient) != nil {
		return errDamaged // The library's message would quote the input.
	}
	return nil
}

func (in *reader) start(h header) {
	in.Dump, in.frames, in.shapes = graph.NewDump(dumpFormat, graph.Go), nil, nil
	in.builder = graph.NewBuilder(graph.AllGoroutines | graph.Identities | graph.Creators | graph.WaitTargets)
	in.builder.Time, in.Snapshots = h.Time, []*graph.Snapshot{in.builder.Snapshot}
	in.Runtime.PID = h.PID
	in.Runtime.SetRelease(h.Release)
	if release, ok := Release(h.Go); ok {
		in.Runtime.Version = strings.TrimPrefix(release, "go")
	}
	if h.Lost > 0 {
		in.Lose("", fmt.Sprintf("%d of the runtime's goroutines could not be read", h.Lost))
		in.MarkPartial()
	}
}

func (in *reader) readBody(h header) error {
	for range h.Frames {
		var frame Frame
		if err := next(in, &frame); err != nil {
			return err
		}
		in.frames = append(in.frames, golang.InternFrame(in.Symbols, frame.Function, frame.File, frame.Line))
	}
	for range h.Stacks {
		var stack Stack
		if err := next(in, &stack); err != nil {
			return err
		}
		if err := in.addStack(&stack); err != nil {
			return err
		}
	}
	var g Goroutine
	for range h.Goroutines {
		g = Goroutine{Channels: g.Channels[:0]}
		if err := next(in, &g); err != nil {
			return err
		}
		if err := in.addGoroutine(&g); err != nil {
			return err
		}
	}
	return nil
}

func (in *reader) hasFrame(index int) bool { return 0 <= index && index < len(in.frames) }

func (in *reader) intern(indexes []int) (graph.StackID, error) {
	frames := make([]graph.FrameID, len(indexes))
	for i, index := range indexes {
		if !in.hasFrame(index) {
			return 0, errReference
		}
		frames[i] = in.frames[index]
	}
	return in.Symbols.InternStack(frames), nil
}

func (in *reader) addStack(s *Stack) error {
	stack, stackErr := in.intern(s.Frames)
	creator, creatorErr := in.intern(s.Creator)
	status := golang.Status{Wait: golang.WaitOfState([]byte(s.State)), Locked: s.Locked, Leaked: s.Leaked, Semaphore: s.State == "semacquire"}
	shape := status.Shape(in.Symbols, stack)
	if shape.Creator = creator; s.Truncated {
		shape.Flags |= graph.Truncated
	}
	if s.Estimated {
		shape.Flags |= graph.Estimated
	}
	if cause, ok := map[Crash]graph.CrashCause{Panic: graph.Panic, FatalError: graph.FatalError}[s.Crash]; ok && in.Crash == nil {
		in.Crash = &graph.Crash{Cause: cause}
		shape.Flags |= graph.Faulting
	}
	in.shapes = append(in.shapes, shape)
	return cmp.Or(stackErr, creatorErr)
}

func (in *reader) addGoroutine(g *Goroutine) error {
	if g.Stack < 0 || g.Stack >= len(in.shapes) {
		return errReference
	}
	b, shape := in.builder, in.shapes[g.Stack]
	if shape.Wait == graph.WaitSelect && slices.ContainsFunc(g.Channels, func(c Channel) bool { return c.wait().IsSend() }) {
		shape.Flags |= graph.Sending
	}
	task := graph.Task{ID: g.ID, Parent: g.Parent, Awaits: g.Lock, Group: b.Group(shape), Age: g.Waited}
	if len(g.Channels) == 1 {
		task.Awaits = g.Channels[0].Address
	}
	if g.Labels != "" {
		task.Name = in.Symbols.InternName([]byte(g.Labels))
	}
	if task.Age != 0 {
		b.Evidence |= graph.WaitAges
	}
	if shape.Flags.Has(graph.Leaked) {
		b.Evidence |= graph.LeakVerdicts
	}
	if tasklimit.CountInstead(b, task) {
		return nil
	}
	return in.addFacts(g, b.AddTask(task))
}

func (in *reader) addFacts(g *Goroutine, task graph.TaskIndex) error {
	b := in.builder
	for _, c := range g.Channels {
		wait := c.wait()
		wait.Task, wait.Element = task, in.Symbols.InternString(c.Element)
		b.Channels = append(b.Channels, wait)
	}
	if s := g.Socket; s != nil {
		b.Sockets = append(b.Sockets, s.Wait(in.Symbols))
		b.Sockets[len(b.Sockets)-1].Task = task
	}
	for _, c := range g.Claims {
		if !in.hasFrame(c.Frame) {
			return errReference
		}
		if basis, ok := graph.ParseBasis(c.Basis); ok {
			b.Claims = append(b.Claims, graph.Claim{Resource: c.Resource, Task: task, Frame: in.frames[c.Frame], Basis: basis, Confirmed: c.Confirmed})
		}
	}
	var receivers []graph.Receiver
	for _, r := range g.Receivers {
		if !in.hasFrame(r.Frame) {
			return errReference
		}
		receivers = append(receivers, graph.Receiver{Address: r.Address, Task: task, Frame: in.frames[r.Frame]})
	}
	b.Receivers.Add(receivers...)
	return nil
}

// Wait returns the socket in the graph's terms, but for its task.
func (s *Socket) Wait(symbols *graph.Symbols) graph.SocketWait {
	return graph.SocketWait{
		Peer: symbols.InternString(s.Peer), Unsent: s.Unsent, Unread: s.Unread,
		Writing: s.Writing, Deadline: s.Deadline, Inbound: s.Inbound, Indirect: s.Through != 0,
	}
}
