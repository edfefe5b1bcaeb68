package leakcheck

import (
	"context"
	"encoding/hex"
	"os"
	"runtime/pprof"
	"strings"
	"sync"

	"taskdump/graph"
)

// labelKey is the profiler label that says which test a goroutine descends from. The runtime hands
// labels down, so it still says so once the goroutine's creator has ended.
const labelKey = "leakcheck"

// claim labels the caller. The label of a subtest begins with that of its test.
func claim(test string) (label string) {
	value := hex.EncodeToString([]byte(test + "/")) // A traceback escapes nothing in it.
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels(labelKey, value)))
	return labelKey + "=" + value
}

var godebug sync.Mutex

// withLabels has tracebacks show labels while dump runs. The runtime follows changes of GODEBUG.
func withLabels(dump func()) {
	godebug.Lock()
	defer godebug.Unlock()
	before, wasSet := os.LookupEnv("GODEBUG")
	// Neither call fails for this name.
	_ = os.Setenv("GODEBUG", before+",tracebacklabels=1")
	dump()
	if wasSet {
		_ = os.Setenv("GODEBUG", before)
	} else {
		_ = os.Unsetenv("GODEBUG")
	}
}

// unclaimedOrphans returns the new goroutines that neither a line of living creators nor a label
// ties to this check. While tests run in parallel, they can be any test's.
func (c *check) unclaimedOrphans(p *graph.Process) map[graph.TaskID]bool {
	children := map[graph.TaskID][]graph.TaskID{}
	orphans := map[graph.TaskID]bool{}
	var tied []graph.TaskID
	for _, task := range p.Newest().Tasks {
		children[task.Parent], orphans[task.ID] = append(children[task.Parent], task.ID), true
		if c.before[task.ID] || strings.Contains(p.Symbols.Name(task.Name), c.label) {
			tied = append(tied, task.ID)
		}
	}
	for id := range withDescendants(tied, children) {
		delete(orphans, id)
	}
	return orphans
}

// otherTests returns the goroutines of the running tests that are neither the caller nor enclose
// it, with their descendants.
func otherTests(p *graph.Process) map[graph.TaskID]bool {
	now := p.Newest()
	parents, children := map[graph.TaskID]graph.TaskID{}, map[graph.TaskID][]graph.TaskID{}
	for _, task := range now.Tasks {
		parents[task.ID], children[task.Parent] = task.Parent, append(children[task.Parent], task.ID)
	}
	ours := map[graph.TaskID]bool{}
	for id := now.Tasks[0].ID; id != 0 && !ours[id]; id = parents[id] {
		ours[id] = true
	}
	var tests []graph.TaskID
	for _, task := range now.Tasks {
		if !ours[task.ID] && calls(p, now.Groups[task.Group].Creator, "testing.") {
			tests = append(tests, task.ID)
		}
	}
	return withDescendants(tests, children)
}

func withDescendants(queue []graph.TaskID, children map[graph.TaskID][]graph.TaskID) map[graph.TaskID]bool {
	all := map[graph.TaskID]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !all[id] {
			all[id], queue = true, append(queue, children[id]...)
		}
	}
	return all
}
