package pprof

import (
	"math/bits"
	"strings"

	"taskdump/graph"
)

// A goroutine is one entry of a traceback. It refers to no symbol table, because only its frames
// and its successor tell which run of the program it belongs to.
type goroutine struct {
	header
	banner *banner // what was printed just before it, if anything
	apart  bool    // lines of something else stand between it and the entry before

	calls   []call
	path    path
	creator *site
	parent  graph.TaskID
	origin  []*site

	// window holds the arguments of calls[settled:]. Few are ever needed, so they are read late.
	window  []byte
	settled int

	unavailable bool // it ran on another thread, so its stack is not printed
	truncated   bool
	damage      string // what is wrong with the entry, if anything
	last        bool   // registers follow it, which end a signal's dump
	size        int    // in bytes
}

// A call is one frame of one goroutine.
type call struct {
	site     *site
	argument graph.Address // the first one
	at       int           // where in the window the arguments are, if they are still unread
}

// A path is a hash of a run of sites.
type path uint64

func (p path) then(step uint64) path {
	high, low := bits.Mul64(uint64(p)^step^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
	return path(high ^ low)
}

func (g *goroutine) push(c call) { g.calls, g.path = append(g.calls, c), g.path.then(c.site.serial) }

// key is the same for two entries exactly if their shapes are worked out from the same things.
func (g *goroutine) key() path {
	key := g.path.then(uint64(g.status.Wait) | bit(g.status.semaphore)<<8 | bit(g.status.Locked)<<9 | bit(g.status.Leaked)<<10 | bit(g.truncated)<<11)
	if g.creator != nil {
		key = key.then(g.creator.serial)
	}
	for _, s := range g.origin {
		key = key.then(s.serial << 32)
	}
	return key
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// reset starts a new entry in the old one's memory.
func (g *goroutine) reset(h header) {
	h.labels = append(g.labels[:0], h.labels...)
	*g = goroutine{header: h, calls: g.calls[:0], origin: g.origin[:0], window: g.window}
}

// argument returns the first argument of call i, or zero if it is not known for sure.
func (g *goroutine) argument(i int) graph.Address {
	c := &g.calls[i]
	if c.at > 0 {
		c.argument, c.at = firstArgument(g.window[c.at:]), 0
	}
	return c.argument
}

// settle reads the arguments that are still in the window.
func (g *goroutine) settle() {
	for ; g.settled < len(g.calls); g.settled++ {
		g.argument(g.settled)
	}
}

// onCPU reports whether the entry can be the goroutine that printed the dump, which comes first.
func (g *goroutine) onCPU() bool { return g.status.Wait == graph.NoWait && !g.unavailable }

// printsStacks reports whether the goroutine asked for the dump, and so did not die of it.
func (g *goroutine) printsStacks() bool {
	if len(g.calls) == 0 {
		return false
	}
	function := g.calls[0].site.function
	return strings.HasPrefix(function, "runtime/pprof.writeGoroutine") || function == "runtime/debug.Stack"
}

// endsInMain reports whether the last frame so far is the outermost that a program can have.
func (g *goroutine) endsInMain() bool {
	return len(g.calls) > 0 && g.calls[len(g.calls)-1].site.function == "main.main"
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
	last := g.calls[len(g.calls)-1].site.function
	return last == "runtime.goexit" || last == "runtime.main" || strings.Contains(last, ".init")
}
