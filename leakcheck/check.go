package leakcheck

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"taskdump/graph"
	"taskdump/parse/traceback"
)

// A check knows which goroutines are nobody's leak.
type check struct {
	before   map[graph.TaskID]bool
	ignored  []string
	patience time.Duration

	label    string // of the goroutines that descend from the test; empty for a whole package
	parallel bool   // another test was seen to run
}

// permanent are the standard library's goroutines that start on first use and cannot be stopped.
var permanent = []string{"os/signal.loop", "runtime.ensureSigM", "runtime.ReadTrace", "runtime/pprof.profileWriter"}

func begin(options []Option) (*check, error) {
	c := &check{before: map[graph.TaskID]bool{}, ignored: slices.Clone(permanent), patience: defaultPatience}
	for _, option := range options {
		option(c)
	}
	process, err := dumpSelf(false)
	if err != nil {
		return nil, err
	}
	for _, task := range process.Newest().Tasks {
		c.before[task.ID] = true
	}
	c.parallel = len(otherTests(process)) > 0
	return c, nil
}

// end waits for the new goroutines to go, and returns the diagnosis of those that do not.
func (c *check) end() error {
	deadline := time.Now().Add(c.patience)
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 100*time.Millisecond) {
		late := !time.Now().Before(deadline)
		process, err := dumpSelf(c.parallel)
		if err != nil {
			return err
		}
		if !c.parallel && len(otherTests(process)) > 0 {
			c.parallel = true
			continue // It takes a dump with labels.
		}
		left := c.leftovers(process)
		if len(left.Tasks) == 0 {
			return nil
		}
		if late {
			return diagnose(process, left)
		}
		time.Sleep(pause)
	}
}

func dumpSelf(labelled bool) (*graph.Process, error) {
	// runtime/pprof would stop at 64 MB.
	var dump []byte
	take := func() {
		for size := 256 << 10; len(dump) == cap(dump); size *= 4 {
			dump = make([]byte, size)
			dump = dump[:runtime.Stack(dump, true)]
		}
	}
	if labelled {
		withLabels(take)
	} else {
		take()
	}
	process, err := traceback.Read(dump)
	if err != nil {
		return nil, fmt.Errorf("leakcheck cannot read the goroutines of %s: %w", runtime.Version(), err)
	}
	return process, nil
}

// leftovers returns a snapshot of only the goroutines that count as leaked.
func (c *check) leftovers(p *graph.Process) *graph.Snapshot {
	now := p.Newest()
	excused := make([]bool, len(now.Groups))
	for i, group := range now.Groups {
		excused[i] = group.Flags.Has(graph.System) || calls(p, group.Stack, c.ignored...) || calls(p, group.Creator, c.ignored...)
	}
	foreign := otherTests(p)
	if c.parallel && c.label != "" {
		maps.Copy(foreign, c.unclaimedOrphans(p))
	}
	left := graph.NewBuilder(now.Evidence)
	for _, task := range now.Tasks[1:] { // The first is the one that asked for the dump.
		if !c.before[task.ID] && !excused[task.Group] && !foreign[task.ID] {
			task.Group = left.Group(now.Groups[task.Group].Shape)
			left.AddTask(task)
		}
	}
	return left.Snapshot
}

func calls(p *graph.Process, stack graph.StackID, prefixes ...string) bool {
	return slices.ContainsFunc(p.Symbols.Stack(stack), func(frame graph.FrameID) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(p.Symbols.Function(frame), prefix) })
	})
}
