package pprof

import (
	"math/bits"
	"slices"
	"strings"

	"taskdump/graph"
)

// An entry is the header and frames of one goroutine. It refers to no symbol table, because only its
// frames and its successor tell which run of the program it belongs to.
type entry struct {
	header
	calls   []call
	hash    stackHash // of the calls
	creator *printedFrame
	parent  graph.TaskID
}

// reset starts a new entry in the old one's memory.
func (e *entry) reset(h header) {
	const usualCalls = 32
	*e = entry{header: h, calls: slices.Grow(e.calls[:0], usualCalls)}
}

func (e *entry) push(c call) { e.calls, e.hash = append(e.calls, c), e.hash.then(c.frame.hash) }

// A goroutine is an entry, and what the lines around it say.
type goroutine struct {
	entry
	banner *banner // what was printed just before it, if anything
	apart  bool    // lines of something else stand between it and the entry before
	origin []*printedFrame

	// Few arguments are ever needed, so they stay in the text for as long as that is valid.
	arguments []graph.Address // the first of each call, as far as they are read
	text      []byte          // from the header on

	unavailable bool // it ran on another thread, so its stack is not printed
	truncated   bool
	damage      string // what is wrong with the entry, if anything
	last        bool   // registers follow it, which end a signal's dump
	size        int    // in bytes
}

// A call is one frame of one goroutine.
type call struct {
	frame *printedFrame
	at    int // how far after the start of the header its arguments are
}

// A stackHash is a hash of a run of frames.
type stackHash uint64

func (p stackHash) then(step uint64) stackHash {
	high, low := bits.Mul64(uint64(p)^step^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
	return stackHash(high ^ low)
}

// key is the same for two entries exactly if their shapes are worked out from the same things.
func (g *goroutine) key() stackHash {
	key := g.hash.then(uint64(g.status.Wait) | bit(g.status.Semaphore)<<8 | bit(g.status.Locked)<<9 | bit(g.status.Leaked)<<10 | bit(g.truncated)<<11)
	if g.creator != nil {
		key = key.then(g.creator.hash)
	}
	for _, s := range g.origin {
		key = key.then(^s.hash)
	}
	return key
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// begin starts a new goroutine, and leaves the memory of the old one's entry in e.
func (g *goroutine) begin(e *entry, text []byte) {
	*g, *e = goroutine{entry: *e, text: text, origin: g.origin[:0], arguments: g.arguments[:0]}, g.entry
}

// argument returns the first argument of call i, or zero if it is not known for sure.
func (g *goroutine) argument(i int) graph.Address {
	if i < len(g.arguments) {
		return g.arguments[i]
	}
	return firstArgument(g.text[g.calls[i].at:])
}

// copyArguments reads the arguments that are still in the text.
func (g *goroutine) copyArguments() {
	for i := len(g.arguments); i < len(g.calls); i++ {
		g.arguments = append(g.arguments, g.argument(i))
	}
	g.text = nil
}

// onCPU reports whether the entry can be the goroutine that printed the dump, which comes first.
func (g *goroutine) onCPU() bool { return g.status.Wait == graph.NoWait && !g.unavailable }

// printsStacks reports whether the goroutine asked for the dump, and so did not die of it.
func (g *goroutine) printsStacks() bool {
	if len(g.calls) == 0 {
		return false
	}
	function := g.calls[0].frame.function
	return strings.HasPrefix(function, "runtime/pprof.writeGoroutine") || function == "runtime/debug.Stack"
}

// endsInMain reports whether the last frame so far is the outermost that a program can have.
func (g *goroutine) endsInMain() bool {
	return len(g.calls) > 0 && g.calls[len(g.calls)-1].frame.function == "main.main"
}

// isWhole reports whether the entry ends as a complete one does. Only the main goroutine and those
// that C code or the runtime started have no creator.
func (g *goroutine) isWhole() bool {
	if g.creator != nil || g.id == 0 || g.status.Locked || g.endsInMain() {
		return true
	}
	if len(g.calls) == 0 {
		return false
	}
	last := g.calls[len(g.calls)-1].frame.function
	return last == "runtime.goexit" || last == "runtime.main" || strings.Contains(last, ".init")
}
