package inspect

import (
	"encoding/binary"
	"strings"
	"unicode"

	"taskdump/parse/internal/golang"
	"taskdump/parse/memory"
)

// maxFrames keeps runaway recursion from filling the file.
const maxFrames = 10_000

// A trace is a run of frames, with all that is the same for each goroutine that has it. Offsets are from
// the innermost stack pointer.
type trace struct {
	frames    []frame
	shown     []int // the file's frames
	truncated bool
	crash     memory.Crash
	seen      int  // goroutines so far
	releases  bool // one of them has deferred a release

	lock, lockField uint64 // the offset of a pointer into what it waits on, and how far into; zero if none
	inCondWait      bool
	poll            uint64  // the offset of a pointer to its poll descriptor
	methods         []frame // those whose receiver is known
	deferring       []frame
}

type frame struct {
	*site
	offset uint64
	shown  int // the file's frame for the function itself; -1 if that is hidden
}

func (f frame) argument() uint64 { return f.offset + f.size }

// unwind follows the return addresses in a stack that starts at the innermost frame. A whole walk ends in a
// top frame, and at the offset top. The trace is nil if the first pc is not Go's.
func (c *goroutineReader) unwind(stack block, start siteKey, top uint64) *trace {
	c.walked, c.key = c.walked[:0], c.key[:0]
	whole := false
	for s, offset := c.siteAt(start), uint64(0); s != nil && len(c.walked) < maxFrames; s = s.caller {
		c.walked, c.key = append(c.walked, frame{site: s, offset: offset}), binary.LittleEndian.AppendUint32(c.key, s.serial)
		if s.top {
			whole = offset == top
			break
		}
		offset += s.size
		if pc := stack.u64(offset - word); s.caller == nil || s.caller.pc != pc {
			s.caller = c.siteAt(siteKey{pc, s.name == "runtime.sigpanic" || s.name == "runtime.asyncPreempt"})
		}
	}
	if len(c.walked) == 0 {
		return nil
	}
	if !whole {
		c.key = append(c.key, 0)
	}
	t := c.traces[string(c.key)]
	if t == nil {
		t = &trace{frames: append([]frame(nil), c.walked...), truncated: !whole}
		if c.show(t, false); len(t.shown) == 0 {
			c.show(t, true)
		}
		t.findLandmarks()
		c.traces[string(c.key)] = t
	}
	return t
}

// show picks the frames that a traceback prints.
func (c *goroutineReader) show(t *trace, all bool) {
	callee := ""
	for i := range t.frames {
		f := &t.frames[i]
		for _, call := range f.calls {
			if f.shown = -1; all || isShown(call, callee, len(t.shown) == 0) {
				f.shown = c.frameIndex(call.Frame)
				t.shown = append(t.shown, f.shown)
			}
			callee = call.Function
		}
	}
}

func isShown(c call, callee string, first bool) bool {
	switch {
	case c.wrapper && callee != "runtime.gopanic" && callee != "runtime.sigpanic" && callee != "runtime.panicwrap":
		return false
	case c.Function == "runtime.gopanic":
		return !first
	case c.Function == "runtime.runFinalizers", c.Function == "runtime.runCleanups":
		return true
	}
	name, inRuntime := strings.CutPrefix(c.Function, "runtime.")
	if !inRuntime {
		return strings.Contains(name, ".")
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(name, "(*"), ".") {
		if part == "" || !unicode.IsUpper(rune(part[0])) {
			return false
		}
	}
	return true
}

// semaphoreFields says, by the function that has called semacquire1, how far into a lock its semaphore is.
var semaphoreFields = map[string]uint64{
	"sync.runtime_SemacquireMutex":          golang.MutexSemaphore,
	"internal/sync.runtime_SemacquireMutex": golang.MutexSemaphore,
	"sync.runtime_SemacquireRWMutex":        golang.WriterSemaphore,
	"sync.runtime_SemacquireRWMutexR":       golang.ReaderSemaphore,
	"sync.runtime_SemacquireWaitGroup":      golang.WaitGroupSemaphore,
	"sync.runtime_Semacquire":               golang.WaitGroupSemaphore,
}

func (t *trace) findLandmarks() {
	for i, f := range t.frames {
		if len(f.deferSlots) > 0 && f.shown >= 0 {
			t.deferring = append(t.deferring, f)
		}
		switch {
		case f.name == "runtime.fatalpanic":
			t.crash = memory.Panic
		case f.name == "runtime.fatalthrow":
			t.crash = memory.FatalError
		case f.name == "sync.(*Cond).Wait":
			t.inCondWait = true
		case !f.hasArgument:
		case f.name == "runtime.semacquire1" && i+1 < len(t.frames):
			if field, ok := semaphoreFields[t.frames[i+1].name]; ok {
				t.lock, t.lockField = f.argument(), field
			}
		case f.name == "sync.runtime_notifyListWait":
			t.lock, t.lockField = f.argument(), golang.CondNotifyList
		case f.name == "internal/poll.runtime_pollWait":
			t.poll = f.argument()
		case f.shown >= 0 && golang.HasReceiver(f.name):
			t.methods = append(t.methods, f)
		}
	}
}
