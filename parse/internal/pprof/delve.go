package pprof

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
	"taskdump/parse/internal/tasklimit"
	"taskdump/parse/internal/text"
)

// A delveParser reads the listings of Delve's `goroutines` command, with or without their stacks.
type delveParser struct {
	dump    *graph.Dump
	listing *graph.Builder // nil between listings
	seen    idSet
	entry   delveEntry
	labels  []byte
}

// A delveEntry is the goroutine that is being read.
type delveEntry struct {
	open     bool
	task     graph.Task
	onThread bool
	reason   graph.Wait
	current  graph.FrameID // from the header; it stands in for a stack that was not asked for
	creator  graph.StackID

	frames   []graph.FrameID
	function string // of a frame whose location has not come
	damaged  bool
}

func newDelveParser() *delveParser { return &delveParser{dump: graph.NewDump(formatDelve, graph.Go)} }

// Take implements [text.Parser].
func (p *delveParser) Take(window []byte) int {
	return text.TakeLines(window, func(line []byte) bool { return p.takeLine(bytes.TrimSpace(line)) })
}

func (p *delveParser) takeLine(line []byte) bool {
	if h, ok := parseDelveHeader(line); ok {
		p.startEntry(h)
		return true
	}
	if total, ok := parseDelveTotal(line); ok && p.listing != nil {
		p.endListing(total)
		return true
	}
	return len(line) == 0 || p.entry.open && p.takeDetail(line)
}

func (p *delveParser) takeDetail(line []byte) bool {
	e, symbols := &p.entry, p.dump.Symbols
	if depth, function, ok := parseDelveCall(line); ok {
		e.damaged = e.damaged || depth != uint64(len(e.frames))
		e.function = string(function)
		return true
	}
	if file, number, ok := parseDelveLocation(line); ok && e.function != "" {
		// After a gap, a frame may be that of a goroutine whose header is lost.
		if !e.damaged && len(e.frames) < maxFrames {
			e.frames = append(e.frames, golang.InternFrame(symbols, e.function, string(file), number))
		}
		e.function = ""
		return true
	}
	if set, ok := cutPrefix(line, "Labels: "); ok {
		set, _, _ = bytes.Cut(set, []byte("... ("))
		if p.labels, _, ok = appendLabels(p.labels[:0], fmt.Appendf(nil, "{%s}", set)); ok {
			e.task.Name = symbols.InternName(p.labels)
		}
		return ok
	}
	return string(line) == "(truncated)" || hasPrefix(line, "error: ")
}

func (p *delveParser) startEntry(h delveHeader) {
	if p.endEntry(); p.seen.has(h.id) {
		p.endListing(0)
	}
	if p.listing == nil {
		p.listing = graph.NewBuilder(graph.Identities)
	}
	p.seen.add(h.id)
	p.entry = delveEntry{open: true, task: graph.Task{ID: h.id}, onThread: h.onThread, reason: h.reason, frames: p.entry.frames[:0]}
	frame := golang.InternFrame(p.dump.Symbols, string(h.function), string(h.file), h.line)
	switch {
	case frame == 0:
	case h.place == currentPlace:
		p.entry.current = frame
	case h.place == creatorPlace:
		p.entry.creator = p.dump.Symbols.InternStack([]graph.FrameID{frame})
	}
}

func (p *delveParser) endEntry() {
	e, symbols := &p.entry, p.dump.Symbols
	if !e.open {
		return
	}
	if e.open = false; e.damaged || e.function != "" {
		p.dump.Lose(placeOf(e.task.ID), linesMissing)
	}
	if len(e.frames) == 0 && e.current != 0 {
		e.frames = append(e.frames, e.current)
	}
	stack := symbols.InternStack(e.frames)
	shape := golang.NewShape(symbols, stack, e.wait(symbols, stack))
	switch shape.Creator = e.creator; {
	case len(e.frames) == 0 || symbols.Function(e.frames[len(e.frames)-1]) != "runtime.goexit":
		shape.Flags |= graph.Truncated
	case len(e.frames) == 1: // The runtime keeps it ready for a call from C.
		shape.Wait, shape.Hold, shape.Flags = graph.WaitRuntime, graph.HoldsNothing, graph.System
	}
	if e.task.Group = p.listing.Group(shape); !tasklimit.CountInstead(p.listing, e.task) {
		p.listing.AddTask(e.task)
	}
}

// wait believes the frames before the reason. Delve turns a number into that with a table of its
// own, which is wrong for a Go that is newer than it.
func (e *delveEntry) wait(symbols *graph.Symbols, stack graph.StackID) graph.Wait {
	top, wait := TopFunction(symbols, stack), WaitOfWholeStack(symbols, stack)
	switch {
	case e.reason == graph.WaitNilChannel && (wait == graph.WaitSend || wait == graph.WaitReceive):
		return e.reason
	case wait == graph.WaitParked, wait == graph.WaitScheduler && !e.onThread && len(e.frames) <= 1:
		return cmp.Or(e.reason, wait)
	case wait != graph.WaitScheduler || !e.onThread:
		return wait
	case top == "": // It runs or is in a system call.
		return graph.UnknownWait
	case strings.HasPrefix(top, "C."), top == "???":
		return graph.WaitNative
	}
	return graph.NoWait
}

// endListing is given the count that ends a listing, or zero if there is none.
func (p *delveParser) endListing(total uint64) {
	if p.endEntry(); p.listing == nil {
		return
	}
	snapshot := p.listing.Snapshot
	listed := uint64(snapshot.Total())
	if listed > 1 || total > 0 {
		snapshot.Evidence |= graph.AllGoroutines
	}
	switch {
	case total == 0:
		p.dump.Lose("", "the listing does not end in its count of goroutines: it is cut, or was made with -group")
	case total != listed:
		p.dump.Lose("", fmt.Sprintf("the listing has %d goroutines and gives their count as %d", listed, total))
	}
	snapshot.Partial, p.dump.Ended = total != listed, true
	p.dump.Snapshots, p.listing, p.seen = append(p.dump.Snapshots, snapshot), nil, idSet{}
}

// Close implements [text.Parser].
func (p *delveParser) Close() []*graph.Dump {
	if p.endListing(0); len(p.dump.Snapshots) == 0 {
		return nil
	}
	return []*graph.Dump{p.dump}
}
