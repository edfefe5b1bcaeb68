package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/rules"
)

// IDVersion numbers the ways in which findings have got their ids. What was stored without one has version 1.
const IDVersion = 2

// Upgrade gives the findings of a stored report the ids that their faults have now, and reports
// whether any changed. It leaves a report of this release as it is.
func (r *Report) Upgrade() (changed bool) {
	if r.IDVersion >= IDVersion {
		return false
	}
	renamed := renames{}
	renamed.upgrade(r.Findings, r.Redacted)
	for i := range r.Processes {
		r.Processes[i].Detail.rename(renamed)
	}
	r.IDVersion, r.upgraded = IDVersion, true
	return len(renamed) > 0
}

// idIn returns the id that one of an upgraded report's faults has among the findings of now. Its site
// may since have moved along its stack, which only the dumps could have told.
func (r *Report) idIn(now *Report, old *Finding) string {
	has := func(r *Report, id string) bool {
		return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.ID == id })
	}
	passes := func(f *Finding, site Frame) bool {
		return slices.ContainsFunc(f.Stack, func(frame Frame) bool { return frame.Function == site.Function })
	}
	if !r.upgraded || old.Severity < Warning || has(now, old.ID) {
		return old.ID
	}
	for i := range now.Findings {
		if f := &now.Findings[i]; f.Severity >= Warning && !has(r, f.ID) && passes(f, old.Site) && passes(old, f.Site) {
			return f.ID
		}
	}
	return old.ID
}

// Upgrade is [Report.Upgrade] for a stored diagnosis.
func (d *Diagnosis) Upgrade(redacted bool) {
	if d.IDVersion >= IDVersion {
		return
	}
	renamed := renames{}
	renamed.upgrade(d.Findings, redacted)
	for _, r := range d.Revisions {
		renamed.upgrade(r.Add, redacted)
	}
	d.Process.Detail.rename(renamed)
	d.IDVersion = IDVersion
}

// renames holds the new ids by the old.
type renames map[string]string

// upgrade tells the faults of one function apart as [identify] does. Hints go last, since they are
// the least likely to be found again.
func (r renames) upgrade(findings []Finding, redacted bool) {
	ordered := make([]*Finding, len(findings))
	for i := range findings {
		ordered[i] = &findings[i]
	}
	slices.SortStableFunc(ordered, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(min(b.Severity, Warning), min(a.Severity, Warning)), cmp.Compare(a.Site.Line, b.Site.Line))
	})
	sharing := map[string]int{}
	for _, f := range ordered {
		if function, subject, known := f.identityNow(redacted); known && r[f.ID] == "" {
			first := faultID(f.Kind, function, subject)
			if id := faultID(f.Kind, function, subject+strings.Repeat("+", sharing[first])); id != f.ID {
				r[f.ID] = id
			}
			sharing[first]++
		}
		f.ID = cmp.Or(r[f.ID], f.ID)
	}
}

// identityNow returns what the id of a finding of version 1 is made of now. Those ids were made of the
// kind, a holder's innermost function and a subject. One with a subject is not known, and stays.
func (f *Finding) identityNow(redacted bool) (function, subject string, known bool) {
	family := graph.JVM
	if strings.HasSuffix(f.Site.File, ".go") || strings.HasSuffix(f.Site.File, ".s") {
		family = graph.Go
	}
	function = callstack.Enclosing(family, f.Site.Function)
	if f.ID == hashID(f.Kind, function, "") {
		return callstack.Enclosing(family, f.lineToChange(family).Function), "", true
	}
	byName := f.Rule == rules.UnsharedClient.Name || f.Rule == rules.NeverEnds.Name
	return function, hiddenSubject, redacted && byName && family == graph.JVM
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
		if at := stack.Index(func(frame *callstack.Frame) bool {
			return taker == frame.Short()+" (line "+strconv.Itoa(frame.Line)+")"
		}); at >= 0 {
			return Frame(stack.SlowStep(at, func(*callstack.Frame) bool { return false }).Frame)
		}
	case f.Kind != rules.Crash && stack.At(depth).IsRuntime() && !stack.Site.IsRuntime(), depth < stack.SiteDepth && f.Kind != rules.Crash:
		return Frame(stack.Site.Frame)
	}
	return f.Site
}

func (d *Detail) rename(renamed renames) {
	if d == nil || len(renamed) == 0 {
		return
	}
	var lists [][]string
	for _, stack := range d.Stacks {
		lists = append(lists, stack.CauseOf, stack.VictimOf)
	}
	for _, wait := range d.Recorded {
		lists = append(lists, wait.EvidenceOf)
	}
	for _, ids := range lists {
		for i, id := range ids {
			ids[i] = cmp.Or(renamed[id], id)
		}
	}
	for i := range d.Graphs {
		d.Graphs[i].Finding = cmp.Or(renamed[d.Graphs[i].Finding], d.Graphs[i].Finding)
	}
}
