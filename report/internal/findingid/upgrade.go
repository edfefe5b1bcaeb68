package findingid

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/model"
	"taskdump/report/rules"
)

// Upgrade gives lists of findings of version 1 the ids that their faults have now, also where the
// details mention them. It reports whether any changed.
func Upgrade(lists [][]model.Finding, details []*model.Detail, redacted bool) (changed bool) {
	renamed := renames{}
	for _, findings := range lists {
		renamed.upgrade(findings, redacted)
	}
	for _, d := range details {
		renamed.applyTo(d)
	}
	return len(renamed) > 0
}

// renames holds the new ids by the old.
type renames map[string]string

// upgrade tells the faults of one function apart as [Assign] does. Hints go last, since they are
// the least likely to be found again.
func (r renames) upgrade(findings []model.Finding, redacted bool) {
	ordered := make([]*model.Finding, len(findings))
	for i := range findings {
		ordered[i] = &findings[i]
	}
	slices.SortStableFunc(ordered, func(a, b *model.Finding) int {
		return cmp.Or(cmp.Compare(min(b.Severity, rules.Warning), min(a.Severity, rules.Warning)), cmp.Compare(a.Site.Line, b.Site.Line))
	})
	sharing := map[string]int{}
	for _, f := range ordered {
		if function, subject, known := identityNow(f, redacted); known && r[f.ID] == "" {
			first := Of(f.Kind, function, subject)
			if id := Of(f.Kind, function, subject+strings.Repeat("+", sharing[first])); id != f.ID {
				r[f.ID] = id
			}
			sharing[first]++
		}
		f.ID = cmp.Or(r[f.ID], f.ID)
	}
}

// identityNow returns what the id of a finding of version 1 is made of now. Those ids were made of the
// kind, a holder's innermost function and a subject. One with a subject is not known, and stays.
func identityNow(f *model.Finding, redacted bool) (function, subject string, known bool) {
	family := graph.JVM
	if strings.HasSuffix(f.Site.File, ".go") || strings.HasSuffix(f.Site.File, ".s") {
		family = graph.Go
	}
	function = callstack.Enclosing(family, f.Site.Function)
	if f.ID == Hash(f.Kind, function, "") {
		return callstack.Enclosing(family, lineToChange(f, family).Function), "", true
	}
	byName := f.Rule == rules.UnsharedClient.Name || f.Rule == rules.NeverEnds.Name
	return function, HiddenSubject, redacted && byName && family == graph.JVM
}

// lineToChange reads a stored finding's stack again, for the site that it would have now.
func lineToChange(f *model.Finding, family graph.Family) model.Frame {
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
		return model.Frame(stack.Pin(graph.WaitParked, nil, graph.UnknownPin, true).Site.Frame)
	case f.Kind == rules.Contention && named:
		if at := stack.Index(func(frame *callstack.Frame) bool {
			return taker == frame.Short()+" (line "+strconv.Itoa(frame.Line)+")"
		}); at >= 0 {
			return model.Frame(stack.SlowStep(at, func(*callstack.Frame) bool { return false }).Frame)
		}
	case f.Kind != rules.Crash && stack.At(depth).IsRuntime() && !stack.Site.IsRuntime(), depth < stack.SiteDepth && f.Kind != rules.Crash:
		return model.Frame(stack.Site.Frame)
	}
	return f.Site
}

func (r renames) applyTo(d *model.Detail) {
	if d == nil || len(r) == 0 {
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
			ids[i] = cmp.Or(r[id], id)
		}
	}
	for i := range d.Graphs {
		d.Graphs[i].Finding = cmp.Or(r[d.Graphs[i].Finding], d.Graphs[i].Finding)
	}
}
