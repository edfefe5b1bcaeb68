package pprof

import (
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
)

// An addressRule says where on a stack the address of the awaited object can be read.
type addressRule struct {
	sources [4]addressSource
	count   uint8
}

// An addressSource is a call whose first argument points into the awaited object.
type addressSource struct {
	call   uint8
	offset uint8 // of what it points at, from the start of the object
	// Go 1.17 prints stale arguments without a mark. Unless the function is known to keep its
	// argument, or the version to be later, a second source must agree.
	sure bool
}

// maxWaitDepth is the frames that a wait can take up.
const maxWaitDepth = 16

// findAddress works out the rule for all goroutines with the stack and status of g.
func findAddress(g *goroutine, wait graph.Wait) (rule addressRule) {
	var functions []string
	for _, c := range g.calls[:min(len(g.calls), maxWaitDepth)] {
		if !golang.IsPlumbing(c.frame.function) {
			break
		}
		functions = append(functions, strings.TrimPrefix(c.frame.function, "internal/"))
	}
	var base, semaphore uint8
	switch wait {
	case graph.WaitLock, graph.WaitWriteLock:
		semaphore = golang.WriterSemaphore
		for _, function := range functions {
			switch function {
			case "sync.(*Mutex).lockSlow", "sync.(*Mutex).Lock":
				semaphore = golang.MutexSemaphore
			case "sync.(*Once).doSlow":
				base = golang.OnceMutex
			}
		}
		if wait == graph.WaitLock && semaphore != golang.MutexSemaphore {
			return rule // It is a file descriptor's lock.
		}
	case graph.WaitReadLock:
		semaphore = golang.ReaderSemaphore
	case graph.WaitJoin:
		semaphore = golang.WaitGroupSemaphore
	case graph.WaitCondition, graph.WaitSend, graph.WaitReceive:
	default:
		return rule
	}
	for i, function := range functions {
		source := addressSource{call: uint8(i), sure: !g.status.Semaphore}
		switch function {
		case "runtime.chansend", "runtime.chanrecv":
			source.sure = true
		case "sync.runtime_notifyListWait":
			source.offset, source.sure = golang.CondNotifyList, true
		case "runtime.semacquire1":
			source.offset, source.sure = base+semaphore, true
		case "sync.(*Mutex).lockSlow":
			source.offset, source.sure = base, true
		case "sync.runtime_Semacquire", "sync.runtime_SemacquireMutex":
			source.offset, source.sure = base+semaphore, false
		case "sync.(*Mutex).Lock":
			source.offset = base
		case "sync.(*RWMutex).Lock", "sync.(*RWMutex).RLock", "sync.(*WaitGroup).Wait":
		default:
			continue
		}
		if int(rule.count) < len(rule.sources) {
			rule.sources[rule.count] = source
			rule.count++
		}
	}
	return rule
}

// apply returns the address of the object that g waits on, or zero.
func (r *addressRule) apply(g *goroutine) graph.Address {
	var unconfirmed graph.Address
	for _, source := range r.sources[:r.count] {
		argument := g.argument(int(source.call))
		if argument <= graph.Address(source.offset) {
			continue
		}
		address := argument - graph.Address(source.offset)
		if source.sure || address == unconfirmed {
			return address
		}
		unconfirmed = address
	}
	return 0
}
