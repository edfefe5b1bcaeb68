package pprof

import (
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
)

// A text profile leaves out the leading runtime frames of a stack, so a send, a select and plain
// running code all look alike. It keeps their program counters, though: a parked stack starts with
// gopark's, and the number of hidden frames tells the kind of wait.
const (
	hiddenInSelect  = 2 // gopark and selectgo
	hiddenInChannel = 3 // gopark, chansend or chanrecv, and its entry point
)

// readWaits works out what the goroutines of each record wait on.
func readWaits(dump *graph.Dump, records []record) {
	symbols := dump.Symbols
	parks := findParks(symbols, records)
	// An optimized build can inline gopark in one kind of wait, which then starts elsewhere. So only
	// if such a wait is seen to start at a known gopark is any other start proof of not waiting.
	accounted := map[int]bool{}
	for _, r := range records {
		if parks[r.firstPC[0]] && golang.ReadWait(symbols, r.Stack) == graph.UnknownWait {
			accounted[r.hidden] = true
		}
	}
	for i := range records {
		r := &records[i]
		called, top := golang.ReadWait(symbols, r.Stack), TopFunction(symbols, r.Stack)
		parked := dump.Format == FormatLeak || parks[r.firstPC[0]] || top == "runtime.gopark" || isParkingCall(top)
		switch {
		case parked && called == graph.UnknownWait && r.hidden == hiddenInSelect:
			r.Wait = graph.WaitSelect
		case parked && called == graph.UnknownWait && r.hidden == hiddenInChannel:
			r.Wait = graph.WaitChannel
		case parked, r.hidden == 1 && strings.HasPrefix(top, "iter.Pull"):
			r.Wait = golang.ParkedWait(called)
		default:
			r.Wait = unparkedWait(symbols, r.Stack)
			couldPark := r.hidden < 0 || r.hidden > 1 && len(parks) == 0 ||
				(r.hidden == hiddenInSelect || r.hidden == hiddenInChannel) && !accounted[r.hidden]
			if r.Wait == graph.WaitScheduler && couldPark {
				r.Wait = graph.UnknownWait
			}
		}
	}
}

// findParks returns the program counters that are known to be in gopark.
func findParks(symbols *graph.Symbols, records []record) map[uint64]bool {
	type start struct {
		goroutines int64
		caller     uint64
		callers    bool // it has several
	}
	parks, starts := map[uint64]bool{}, map[uint64]start{}
	var total int64
	for _, r := range records {
		count := min(r.Count, maxCount)
		if total += count; r.hidden <= 0 {
			continue
		}
		if isParkingCall(TopFunction(symbols, r.Stack)) {
			parks[r.firstPC[0]] = true
		}
		s := starts[r.firstPC[0]]
		starts[r.firstPC[0]] = start{s.goroutines + count, r.firstPC[1], s.callers || s.caller != 0 && s.caller != r.firstPC[1]}
	}
	// Nothing but gopark holds most of a process's goroutines on behalf of several callers.
	for pc, s := range starts {
		if s.callers && s.goroutines*2 > total {
			parks[pc] = true
		}
	}
	return parks
}

// isParkingCall reports whether a function is runtime code under another package's name, whose
// whole job is to park.
func isParkingCall(function string) bool {
	return function == "time.Sleep" || strings.Contains(function, ".runtime_Semacquire") ||
		strings.HasSuffix(function, ".runtime_notifyListWait") || strings.HasSuffix(function, ".runtime_pollWait")
}
