package report

import (
	"slices"
	"strconv"
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/rules"
)

// Upgrade gives the findings of a stored report the ids that their faults have now.
func (r *Report) Upgrade() {
	renamed := upgradeIDs(r.Findings)
	for i := range r.Processes {
		r.Processes[i].Detail.rename(renamed)
	}
}

// Upgrade is [Report.Upgrade] for a stored diagnosis.
func (d *Diagnosis) Upgrade() {
	d.Process.Detail.rename(upgradeIDs(d.Findings))
	for _, r := range d.Revisions {
		upgradeIDs(r.Add)
	}
}

// upgradeIDs returns the new ids by the old. The first ids were made of the kind and of a holder's
// innermost function, and show that by being the hash of just those. One that would take another's stays.
func upgradeIDs(findings []Finding) map[string]string {
	var renamed map[string]string
	for i := range findings {
		f := &findings[i]
		for _, family := range []graph.Family{graph.Go, graph.JVM} {
			if f.ID != hashID(f.Kind, callstack.Enclosing(family, f.Site.Function), "") {
				continue
			}
			id := faultID(f.Kind, callstack.Enclosing(family, f.lineToChange(family).Function), "")
			if !slices.ContainsFunc(findings, func(other Finding) bool { return other.ID == id }) {
				if renamed == nil {
					renamed = map[string]string{}
				}
				renamed[f.ID], f.ID = id, id
			}
		}
	}
	return renamed
}

// lineToChange reads a stored finding's stack again, for the site that it would have now.
func (f *Finding) lineToChange(family graph.Family) Frame {
	process := graph.NewProcess(family)
	var frames []graph.FrameID
	for _, frame := range f.Stack {
		symbols := process.Symbols
		frames = append(frames, symbols.InternFrame(symbols.InternString(frame.Function), symbols.InternString(frame.File), frame.Line))
	}
	id := process.Symbols.InternStack(frames)
	stack := callstack.NewReader(process, nil, nil).Stack(id)
	depth := slices.Index(f.Stack, f.Site)
	if depth < 0 {
		return f.Site
	}
	_, taker, named := strings.Cut(f.Doing, " under the lock taken in ")
	switch {
	case f.Kind == rules.Pinning && depth == stack.SiteDepth:
		return Frame(stack.Pin(graph.WaitParked, nil, graph.UnknownPin, true).Site.Frame)
	case f.Kind == rules.Contention && named:
		if at := stack.Index(func(frame *callstack.Frame) bool { return taker == frame.Short()+" (line "+strconv.Itoa(frame.Line)+")" }); at >= 0 {
			return Frame(stack.SlowStep(at, func(*callstack.Frame) bool { return false }).Frame)
		}
	case f.Kind != rules.Crash && stack.At(depth).IsRuntime() && !stack.Site.IsRuntime(), depth < stack.SiteDepth && f.Kind != rules.Crash:
		return Frame(stack.Site.Frame)
	}
	return f.Site
}

func (d *Detail) rename(renamed map[string]string) {
	if d == nil || len(renamed) == 0 {
		return
	}
	for _, stack := range d.Stacks {
		for _, ids := range [][]string{stack.CauseOf, stack.VictimOf} {
			for i, id := range ids {
				if now, ok := renamed[id]; ok {
					ids[i] = now
				}
			}
		}
	}
}
