package callstack

import (
	"iter"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
)

// A Stack is one distinct stack. None of its frames is nil; those of an empty stack are not Known.
type Stack struct {
	IDs []graph.FrameID // innermost first

	Top    *Frame // the innermost frame that is not plumbing: where the task waits
	Waiter *Frame // the same, past the generic ones: whose lock, queue or future it is
	Site   *Frame // the frame to open: the application's innermost outside its helpers, else a library's, else Top
	Entry  *Frame // the outermost frame that is not plumbing: what the task was started to do
	Hits   []catalog.Hit

	TopDepth, SiteDepth int
	reader              *Reader
}

// Stack returns what is known of a stack.
func (r *Reader) Stack(id graph.StackID) *Stack {
	if r.stacks[id] == nil {
		r.stacks[id] = r.newStack(r.symbols.Stack(id))
	}
	return r.stacks[id]
}

// From returns the stack without the frames above depth.
func (s *Stack) From(depth int) *Stack { return s.reader.newStack(s.IDs[depth:]) }

// CalledBy returns the stack with the frames of outer below its own.
func (s *Stack) CalledBy(outer *Stack) *Stack {
	return s.reader.newStack(slices.Concat(s.IDs, outer.IDs))
}

func (r *Reader) newStack(ids []graph.FrameID) *Stack {
	s := &Stack{IDs: ids, reader: r, Top: &r.frames[0], Waiter: &r.frames[0], Site: &r.frames[0], Entry: &r.frames[0]}
	if len(ids) == 0 {
		return s
	}
	for s.TopDepth < len(ids) && (s.At(s.TopDepth).IsPlumbing() || s.At(s.TopDepth).InApp() && s.wrapsStream(s.TopDepth)) {
		s.TopDepth++
	}
	s.TopDepth %= len(ids)
	s.SiteDepth = s.findSite()
	entry := len(ids) - 1
	for entry > s.TopDepth && s.At(entry).IsPlumbing() {
		entry--
	}
	s.Top, s.Site, s.Entry = s.At(s.TopDepth), s.At(s.SiteDepth), s.At(entry)
	s.Waiter = s.Top
	for _, f := range s.Calls() {
		if !f.IsGeneric() {
			s.Waiter = f
			break
		}
	}
	own := len(ids)
	if s.InApp() {
		own = s.SiteDepth
	}
	s.Hits = r.matcher.Match(ids, own)
	s.refineSite()
	return s
}

// refineSite lets the catalog correct the site. Code that merely runs an event loop is not what waits
// on it, and a library's call says more than the stream that it reads.
func (s *Stack) refineSite() {
	for _, hit := range s.Hits {
		switch {
		case hit.Related:
		case hit.Role == catalog.MustNotBlock && hit.Depth < s.SiteDepth:
			s.SiteDepth = s.TopDepth
		case hit.Role == catalog.BlockingCall && !s.InApp() && !s.At(hit.Depth).IsRuntime():
			s.SiteDepth = hit.Depth
		}
	}
	s.Site = s.At(s.SiteDepth)
}

func (s *Stack) findSite() int {
	library, helper := -1, -1
	for depth := s.TopDepth; depth < len(s.IDs); depth++ {
		switch f := s.At(depth); {
		case f.IsRuntime() || s.wrapsStream(depth) || s.isGenerated(depth) || s.isPrimitive(depth):
		case f.InApp() && f.IsHelper():
			helper = max(helper, depth)
		case f.InApp():
			return depth
		case library < 0 && !s.passesOn(depth):
			library = depth
		}
	}
	if helper >= 0 {
		return helper
	}
	return max(s.pastDecoder(library), s.TopDepth)
}

// pastDecoder moves the site of a library's own reader out of another library that only decodes for it.
func (s *Stack) pastDecoder(depth int) int {
	owner := len(s.IDs) - 1
	for owner > depth && s.At(owner).IsRuntime() {
		owner--
	}
	for outer := depth; depth >= 0 && outer <= owner; outer++ {
		if f := s.At(outer); f.Module == s.At(owner).Module {
			return outer
		} else if !f.IsRuntime() && !f.Does(catalog.AboutRead) {
			break
		}
	}
	return depth
}

// isGenerated reports whether a frame is a proxy's or a stub's: it has no line to open, though the code that calls those has.
func (s *Stack) isGenerated(depth int) bool {
	caller := depth
	for caller < len(s.IDs)-1 && s.At(caller).Line <= 0 {
		caller++
	}
	return depth > s.TopDepth && caller > depth && s.At(caller).Line > 0 && s.At(caller).InApp()
}

// isPrimitive reports whether a frame is the wait of a home-made latch or future, which much code shares.
func (s *Stack) isPrimitive(depth int) bool {
	f := s.At(depth)
	return f.Owner != "" && f.BelongsTo(catalog.AboutAwait) && f.Does(catalog.AboutAwait) && depth < len(s.IDs)-1 && !s.At(depth+1).IsRuntime()
}

// passesOn reports whether a frame only wraps the method of the same name in the runtime.
func (s *Stack) passesOn(depth int) bool {
	if depth == 0 || depth == len(s.IDs)-1 || !s.At(depth-1).IsRuntime() || s.At(depth+1).Module != s.At(depth).Module {
		return false
	}
	return s.At(depth-1).Method() == s.At(depth).Method()
}

// wrapsStream reports whether a frame only passes on a read or a write that some other code makes.
func (s *Stack) wrapsStream(depth int) bool {
	f := s.At(depth)
	if method := f.Method(); f.Owner == "" || method != "Read" && method != "Write" || depth == 0 || depth == len(s.IDs)-1 {
		return false
	}
	const transfers = catalog.AboutRead | catalog.AboutWrite
	return s.At(depth-1).Does(transfers) && s.At(depth+1).Does(transfers)
}

// At returns the frame at a depth; 0 is the innermost.
func (s *Stack) At(depth int) *Frame { return &s.reader.frames[s.IDs[depth]] }

// InApp reports whether any frame is the application's.
func (s *Stack) InApp() bool { return s.Site.InApp() }

// Calls yields the frames that are not plumbing with their depths, innermost first.
func (s *Stack) Calls() iter.Seq2[int, *Frame] {
	return func(yield func(int, *Frame) bool) {
		for depth := s.TopDepth; depth < len(s.IDs); depth++ {
			if f := s.At(depth); !f.IsPlumbing() && !yield(depth, f) {
				return
			}
		}
	}
}

// Inner returns the first count of [Stack.Calls].
func (s *Stack) Inner(count int) []*Frame {
	frames := make([]*Frame, 0, count)
	for _, f := range s.Calls() {
		if frames = append(frames, f); len(frames) == count {
			break
		}
	}
	return frames
}

// Outer returns the first count frames from the entry inwards that are not the runtime's.
func (s *Stack) Outer(count int) []*Frame {
	frames := make([]*Frame, 0, count)
	for depth := len(s.IDs) - 1; depth >= s.TopDepth && len(frames) < count; depth-- {
		if f := s.At(depth); !f.IsRuntime() {
			frames = append(frames, f)
		}
	}
	return frames
}

// Index returns the depth of the innermost frame that passes the test, or -1.
func (s *Stack) Index(test func(*Frame) bool) int {
	return slices.IndexFunc(s.IDs, func(id graph.FrameID) bool { return test(&s.reader.frames[id]) })
}

// Any reports whether some frame passes the test.
func (s *Stack) Any(test func(*Frame) bool) bool { return s.Index(test) >= 0 }

// Callee returns the function that the site calls, if that is not plumbing: the way into a library.
func (s *Stack) Callee() *Frame {
	for depth := s.SiteDepth - 1; depth >= s.TopDepth; depth-- {
		if f := s.At(depth); !f.IsPlumbing() && !f.InApp() {
			return f
		}
	}
	return nil
}

// SiteFor returns the line to change for something that is held from depth inwards, such as a lock.
// If a library holds it, that is the code that the library calls back, or else the library's caller.
func (s *Stack) SiteFor(depth int) *Frame {
	for ; depth >= s.SiteDepth; depth-- {
		if f := s.At(depth); f.InApp() && (f.Line > 0 || s.Site.Line <= 0) {
			return f
		}
	}
	return s.Site
}

// SlowStep returns the line to change for a lock that is taken at some depth: the innermost that is
// still in a method of the same type, short of any helper that is shared with other callers.
func (s *Stack) SlowStep(depth int, shared func(*Frame) bool) *Frame {
	site := s.SiteFor(depth)
	for depth = s.Index(func(f *Frame) bool { return f == site }) - 1; depth >= s.SiteDepth; depth-- {
		f := s.At(depth)
		if f.Owner == "" || f.Owner != site.Owner || shared(f) {
			break
		}
		site = f
	}
	return site
}

// Role returns the innermost entry that gives this stack one of the roles, for a task with this wait.
func (s *Stack) Role(wait graph.Wait, roles ...catalog.Role) *catalog.Entry {
	for _, hit := range s.Hits {
		if !hit.Related && slices.Contains(roles, hit.Role) && hit.Allows(wait) {
			return hit.Entry
		}
	}
	return nil
}

// RelatedAt returns the depth of one of the entry's Related frames, or -1.
func (s *Stack) RelatedAt(entry *catalog.Entry) int {
	for _, hit := range s.Hits {
		if hit.Related && hit.Entry == entry {
			return hit.Depth
		}
	}
	return -1
}

// RunsJob reports whether the closure at depth was called by other code than the function that made it.
func (s *Stack) RunsJob(depth int) bool {
	closure := s.At(depth)
	return closure.Func != s.Entry.Func && !slices.ContainsFunc(s.IDs[depth+1:], func(id graph.FrameID) bool { return s.reader.frames[id].Enclosing == closure.Enclosing })
}

// InsideCallback reports whether the frame at depth has called the application back.
func (s *Stack) InsideCallback(depth int) bool { return s.InApp() && s.SiteDepth < depth }

// AskerDepth is SiteDepth, past the application's own layers of acquiring and locking.
func (s *Stack) AskerDepth() int {
	depth := s.SiteDepth
	for depth < len(s.IDs)-1 && s.At(depth).Does(catalog.AboutAcquire|catalog.AboutLock) && s.At(depth+1).Does(catalog.AboutAcquire|catalog.AboutLock) {
		depth++
	}
	return depth
}

// Caller returns the frame that calls the site, or else the site.
func (s *Stack) Caller() *Frame {
	if s.SiteDepth+1 < len(s.IDs) {
		return s.At(s.SiteDepth + 1)
	}
	return s.Site
}

// Uses reports whether the call that the task is in goes through that module.
func (s *Stack) Uses(module string) bool {
	return slices.ContainsFunc(s.call(), func(f *Frame) bool { return f.Module == module })
}

// CalledFrom reports whether some caller of the application is of that module.
func (s *Stack) CalledFrom(module string) bool {
	return s.InApp() && s.AnyCaller(func(f *Frame) bool { return f.Module == module })
}

// Reenters reports whether a library's type has called the application, which has then called that type again.
func (s *Stack) Reenters() bool {
	return s.InApp() && slices.ContainsFunc(s.call(), func(inner *Frame) bool {
		return inner.Owner != "" && !inner.IsRuntime() && !inner.InApp() && s.AnyCaller(func(f *Frame) bool { return f.Owner == inner.Owner })
	})
}

// AnyCaller is [Stack.Any] for the site and the frames outside it.
func (s *Stack) AnyCaller(test func(*Frame) bool) bool {
	return slices.ContainsFunc(s.IDs[s.SiteDepth:], func(id graph.FrameID) bool { return test(&s.reader.frames[id]) })
}

// RelatedTo reports whether the stack has one of the entry's Related frames.
func (s *Stack) RelatedTo(entry *catalog.Entry) bool { return s.RelatedAt(entry) >= 0 }

// Landmark returns the entry of that name, if it matches the stack.
func (s *Stack) Landmark(name string) *catalog.Entry {
	for _, hit := range s.Hits {
		if hit.Role == catalog.Landmark && hit.Name == name && !hit.Related {
			return hit.Entry
		}
	}
	return nil
}

// LandmarkDepth returns the depth of a landmark's innermost frame, or -1.
func (s *Stack) LandmarkDepth(name string) int {
	if i := slices.IndexFunc(s.Hits, func(hit catalog.Hit) bool { return hit.Role == catalog.Landmark && hit.Name == name && !hit.Related }); i >= 0 {
		return s.Hits[i].Depth
	}
	return -1
}

// Serves reports whether the task is inside the handler of a request.
func (s *Stack) Serves(wait graph.Wait) bool {
	return s.Role(wait, catalog.Handler) != nil || s.Any(func(f *Frame) bool { return f.IsHandler })
}

// CalledByServer reports whether a library's server has called the application back, in any protocol.
func (s *Stack) CalledByServer() bool {
	return s.InApp() && s.AnyCaller(func(f *Frame) bool { return !f.InApp() && !f.IsRuntime() && f.BelongsTo(catalog.AboutServer) })
}

// Passes reports whether the stack goes through a landmark.
func (s *Stack) Passes(landmark string) bool { return s.Landmark(landmark) != nil }
