package waitgraph

import (
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/threshold"
)

// A Relation between two tasks is a reason to think that one holds or serves what the other waits for. Most
// dumps name no holder, so it has to be read from where the two are in the code. A greater relation is stronger.
type Relation uint8

// The relations.
const (
	Unrelated     Relation = iota
	OwnPool                // no other thread could run what the pool's workers wait for
	OnlyStuck              // it is the only other work that is stuck
	SameLibrary            // it runs in the library in which they wait
	SamePackage            // it is in the package in which they wait
	Colleague              // it does the same job as they do, and is the only one of those in a slow call
	SameType               // it is in another method of the type in which they wait
	HasAddress             // a variable that it will use again has the address of their lock or channel
	BlockedLoop            // it blocks an event loop, which may be the one to complete their wait
	Consumer               // it was started by the code in which they wait, or in its type
	Reentered              // it left that type or library by a callback, and has come back to it
	PastTheCall            // it is in a function that they have called the resource from, and has got further
	SameReceiver           // it is in a method of the very object that holds the lock
	KnownUse               // the catalog knows its frames as those of a holder
	HandedOver             // it runs a closure of the function in which they wait, for some loop or pool
	InsideTheCall          // it is in the body of the very call at which they wait
	PastTheWait            // it is in the function where they wait, past that point
	Started                // they started it, and wait for it
	Deferred               // it is yet to run a deferred Unlock, RUnlock or Done of the very object
	Stated                 // the dump says so
)

// Structural reports whether the relation is about the resource itself, not just about nearby code.
func (c Relation) Structural() bool { return c >= Reentered }

// A Match is a relation, with the depth on the holder's stack at which it shows.
type Match struct {
	Relation Relation
	Depth    int
}

// ShowsWhereTaken reports whether the holder took the lock at the frame where the relation shows. A shared
// caller far from the slow call has only begun something, such as a transaction.
func (m Match) ShowsWhereTaken(holder *callstack.Stack) bool {
	if m.Relation == PastTheCall && m.Depth > holder.SiteDepth+threshold.CallerDepth {
		return false
	}
	return m.Relation > SamePackage || holder.At(m.Depth).InApp()
}

// Compare returns the strongest relation in the code that a task at other holds what one at waiter wants.
func Compare(waiter, other *callstack.Stack) Match { return pathOf(waiter, false).compare(other, 0) }

// A waiterPath is the frames by which a task has come to its wait, to be compared with those of others.
type waiterPath struct {
	*callstack.Stack
	callers   []*callstack.Frame
	unordered bool // the waiter's line may be that of an inlined call, and so says nothing of order
}

func pathOf(waiter *callstack.Stack, unordered bool) waiterPath {
	return waiterPath{waiter, waiter.Inner(threshold.CallerDepth + waiter.AskerDepth() - waiter.TopDepth), unordered}
}

// compare is [Compare] without the frames of other above from.
func (w waiterPath) compare(other *callstack.Stack, from int) Match {
	waiter, callers, unordered := w.Stack, w.callers, w.unordered
	if len(callers) == 0 {
		return Match{}
	}
	var best Match
	offer := func(relation Relation, depth int) {
		if relation > best.Relation {
			best = Match{relation, depth}
		}
	}
	own := waiter.Waiter
	calledBack := from > 0 && other.InApp() && !own.InApp() && !own.IsRuntime()
	left := false
	for depth, f := range other.Calls() {
		if left = left || f.Owner != own.Owner && (f.InApp() || !own.IsRuntime() && f.Module != own.Module && !f.IsRuntime()); depth < from {
			continue
		}
		for k, caller := range callers {
			if f.Func == caller.Func {
				offer(compareLines(waiter, other, caller, depth, k == 0 || caller == own, unordered), depth)
			}
		}
		switch {
		case f.Module != own.Module && f.Module != waiter.Site.Module:
		case unordered && f.Enclosing == own.Enclosing && justBefore(f, own):
		case f.IsGeneric(), f.IsMain, f.IsRuntime() && other.InApp() && depth > other.SiteDepth && f.Enclosing != own.Enclosing:
		case unordered && f.IsClosure() && f.Func != own.Func && f.Enclosing == own.Enclosing && !own.IsClosure() &&
			!other.Any(func(g *callstack.Frame) bool { return g.Func == own.Func }):
			offer(InsideTheCall, depth) // The block of a withContext or withLock is a function of its own.
		case f.IsClosure() && f.Func != own.Func && f.Enclosing == own.Enclosing && !unordered && other.RunsJob(depth) && (depth > other.TopDepth || f.InApp()):
			offer(HandedOver, depth)
		case f.Func == other.Entry.Func && f.Func != waiter.Entry.Func && (f.Enclosing == own.Enclosing || own.Owner != "" && f.OuterClass() == own.OuterClass()):
			offer(Consumer, depth)
		case own.IsClosure() && f.Enclosing == own.Enclosing && from > 0:
			offer(SamePackage, depth) // A function that hands out its closure expects it to be called.
		case left && from > 0 && own.Owner != "" && f.Owner == own.Owner, calledBack && depth > other.SiteDepth && f.Module == own.Module:
			offer(Reentered, depth)
		case own.Owner != "" && f.Owner == own.Owner:
			offer(SameType, depth)
		case own != waiter.Site && waiter.InApp() && f.Owner != "" && f.Owner == waiter.Site.Owner && from > waiter.TopDepth+1:
			offer(SameType, depth)
		case f.Package == own.Package:
			offer(SamePackage, depth)
		case f.Module == own.Module && !own.InApp() && !own.IsRuntime():
			offer(SameLibrary, depth)
		}
	}
	return best
}

// compareLines compares two tasks in one function: the waiter at caller, and the other at depth.
func compareLines(waiter, other *callstack.Stack, caller *callstack.Frame, depth int, atWait, unordered bool) Relation {
	f := other.At(depth)
	further, callerDepth := f.Line > caller.Line, waiter.Index(func(g *callstack.Frame) bool { return g == caller })
	// Further out, two lines of one function are the branches of a router.
	nearSite := !f.IsHandler && callerDepth < waiter.AskerDepth()+threshold.CallDepth
	switch {
	case f.IsRuntime() && !atWait, unordered && justBefore(f, caller):
		return Unrelated
	case unordered && atWait && f != caller:
		// A coroutine may be in any suspending call, such as a delay. Only an inlined one, such as withLock, has a line
		// past the end of the file, so that another function lies between the two.
		if other.Any(func(g *callstack.Frame) bool {
			return g.File == f.File && f.Line < g.Line && g.Line < caller.Line && g.Enclosing != f.Enclosing
		}) {
			return PastTheWait
		}
		return PastTheCall
	case further && atWait:
		return PastTheWait
	case further && nearSite:
		return PastTheCall
	case f != caller:
		return Unrelated
	}
	// On one line, it matters what each has called from there.
	theirs, ours := calleeOf(other, depth), calleeOf(waiter, callerDepth)
	switch {
	case theirs == nil, unordered && theirs.IsRuntime() && other.SiteDepth == depth: // It is about to suspend there too.
		return Unrelated
	case ours != nil && theirs.Func == ours.Func:
		// On an earlier line of a Go library's function it has yet to come to the wait.
		before := theirs.Line < ours.Line && theirs.IsGo()
		if caller == waiter.Site && other.SiteDepth < depth && other.InApp() && !before {
			return InsideTheCall // The library has called it back.
		}
		return Unrelated
	case caller.IsGo() && (callerDepth == 0 || waiter.At(callerDepth-1).Package == "runtime"):
		return Unrelated // A channel operation calls nothing, so the other is still computing what to send.
	case atWait && (ours == nil || ours.IsRuntime()):
		return InsideTheCall
	case caller == waiter.Site:
		return PastTheCall
	}
	return Unrelated
}

// justBefore reports whether one line of a Kotlin function comes so shortly before another that the other is no
// inlined call's, which would lie past the end of the file.
func justBefore(f, other *callstack.Frame) bool {
	return f.Line < other.Line && other.Line <= f.Line+threshold.Few
}

// calleeOf returns the first frame above depth that is not plumbing, or nil.
func calleeOf(s *callstack.Stack, depth int) *callstack.Frame {
	for depth--; depth >= 0; depth-- {
		if f := s.At(depth); !f.IsPlumbing() {
			return f
		}
	}
	return nil
}
