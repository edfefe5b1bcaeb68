package stored

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/history"
	"taskdump/report/internal/model"
	"taskdump/report/redact"
	"taskdump/report/rules"
)

// Validate checks a report that comes from another program, and says what is wrong with it without
// quoting it. One that passes can be written in every format, and has only known words where a page
// or a metric uses them as names. All other text is free, and is escaped wherever it is shown.
func Validate(r *report.Report) error {
	switch {
	case r.Schema != report.Schema:
		return fmt.Errorf("it has schema %d, not %d", r.Schema, report.Schema)
	case r.Inputs == nil || r.Processes == nil || r.Findings == nil:
		return errors.New("it lacks inputs, processes or findings")
	}
	return cmp.Or(
		validateEach("input", r.Inputs, func(input *report.Input) error { return validateInput(input, r.Redacted) }),
		validateEach("process", r.Processes, func(p *report.Process) error { return validateProcess(p, r.Redacted) }),
		validateEach("finding", r.Findings, validateFinding),
	)
}

func validateEach[T any](what string, items []T, validate func(*T) error) error {
	for i := range items {
		if err := validate(&items[i]); err != nil {
			return fmt.Errorf("%s %d: %w", what, i+1, err)
		}
	}
	return nil
}

func require(holds bool, flaw string) error {
	if holds {
		return nil
	}
	return errors.New(flaw)
}

func validateCounts(counts ...int) error {
	return require(!slices.ContainsFunc(counts, func(count int) bool { return count < 0 || int64(count) > model.MaxCount }), "a count is out of range")
}

func validateIndexes[T int | int32](length int, indexes ...T) error {
	return require(!slices.ContainsFunc(indexes, func(i T) bool { return i < 0 || int(i) >= length }), "an index is out of range")
}

// validateWord checks that word is the name of one of the values from zero to last.
func validateWord[T interface {
	~uint8
	fmt.Stringer
}](what, word string, last T) error {
	for value := range last + 1 {
		if value.String() == word {
			return nil
		}
	}
	return errors.New("its " + what + " is unknown")
}

var (
	idPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-f]{8,64}$`) })
	rulePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9-]{0,63}$`) })
)

func validateIDs(ids ...string) error {
	return require(!slices.ContainsFunc(ids, func(id string) bool { return !idPattern().MatchString(id) }), "an id is malformed")
}

func validateSeverity(s report.Severity) error {
	return require(report.Info <= s && s <= report.Critical, "its severity is unknown")
}

func validateBasis(b report.Basis) error {
	return require(b == report.Proved || b == report.Inferred, "its basis is unknown")
}

func validateRedacted(texts ...string) error {
	return require(!slices.ContainsFunc(texts, func(text string) bool { return text != "" && !redact.IsStandIn(text) }), "it is not redacted, as the report says")
}

func validateInput(input *report.Input, redacted bool) error {
	var users []string
	if redacted {
		users = redact.Users(input.Path)
	}
	return cmp.Or(validateWord("status", input.Status, graph.Failed), validateRedacted(users...))
}

func validateFinding(f *report.Finding) error {
	var growth []int
	if f.Growth != nil {
		growth = f.Growth.Counts
	}
	return cmp.Or(
		validateIDs(f.ID), validateSeverity(f.Severity), validateBasis(f.Basis), validateCounts(f.Tasks, f.InstanceCount), validateCounts(growth...),
		require(slices.ContainsFunc(rules.All(), func(rule *rules.Rule) bool { return rule.Kind == f.Kind }), "its kind is unknown"),
		require(f.Change == "" || slices.Contains(history.Changes(), f.Change), "its change is unknown"),
		require(rulePattern().MatchString(f.Rule), "its rule is malformed"),
		require(f.Growth == nil || len(growth) > 0, "its growth has no counts"),
		require(len(f.Instances) > 0, "it has no instances"),
		validateEach("instance", f.Instances, func(i *report.Instance) error { return cmp.Or(validateSeverity(i.Severity), validateCounts(i.Tasks)) }),
	)
}

func validateProcess(p *report.Process, redacted bool) error {
	s, h := p.States, p.Holds
	err := cmp.Or(
		require(p.Snapshots != nil && p.Groups != nil, "it lacks snapshots or groups"),
		validateCounts(p.Tasks, s.Running, s.Runnable, s.Waiting, s.Blocked, s.Unknown, h.Nothing, h.Thread, h.Worker, h.Carrier, h.Unknown),
		validateEach("snapshot", p.Snapshots, func(s *report.Snapshot) error { return validateCounts(s.Tasks) }),
		validateEach("group", p.Groups, validateGroup),
		validateActivity(p.Activity), require(len(p.LeakCandidates) <= history.MaxLeakCandidates, "it has too many leak candidates"), validateEach("leak candidate", p.LeakCandidates, validateLeakCandidate),
		require(p.Release == "" || graph.IsRelease(p.Release), "its release is malformed"),
	)
	if err != nil || p.Detail == nil {
		return err
	}
	return validateDetail(p.Detail, len(p.Groups), redacted)
}

func validateActivity(a *history.Activity) error {
	if a == nil {
		return nil
	}
	return cmp.Or(
		require(a.Shows != nil, "its activity has no list of evidence"), require(a.HighestID <= uint64(model.MaxCount), "an id is out of range"),
		validateCounts(a.UptimeSeconds, a.MinUptimeSeconds, a.CPUSeconds, a.CPUPercent, a.Requests, a.Jobs, a.Started, a.RecordedWaits),
	)
}

func validateLeakCandidate(c *history.LeakCandidate) error {
	return cmp.Or(
		validateIDs(c.ID), validateCounts(c.Tasks, c.Others, c.Clients), validateWord("kind", c.Kind, graph.PlatformThread),
		require(slices.Equal(c.Sample, history.SampleOf(c.Sample)), "its sample is malformed"),
	)
}

func validateGroup(g *report.Group) error {
	return cmp.Or(
		validateCounts(g.Tasks, g.MaxWaitSeconds), validateCounts(g.Counts...),
		validateWord("kind", g.Kind, graph.PlatformThread), validateWord("state", g.State, graph.Blocked), validateWord("hold", g.Holds, graph.HoldsCarrier),
	)
}

func validateDetail(d *report.Detail, groups int, redacted bool) error {
	return cmp.Or(
		require(d.Frames != nil && d.Stacks != nil && d.Edges != nil && d.Recorded != nil && d.Pins != nil && d.Tasks.Stems != nil, "its detail lacks a list"),
		validateEach("stack", d.Stacks, func(s *report.Stack) error { return validateStack(s, groups, len(d.Frames), redacted) }),
		validateEach("edge", d.Edges, func(e *report.Edge) error {
			for _, task := range []*int{e.FromTask, e.ToTask} {
				if task != nil && (*task < 0 || *task >= d.Tasks.Len()) {
					return validateIndexes(d.Tasks.Len(), *task)
				}
			}
			return cmp.Or(validateIndexes(groups, e.From, e.To), validateCounts(e.Tasks), validateBasis(e.Basis))
		}),
		validateEach("thread", d.Threads, func(t *report.Thread) error { return validateIndexes(d.Tasks.Len(), t.Task) }),
		validateEach("graph", d.Graphs, func(g *report.WaitGraph) error { return validateWaitGraph(g, d, groups) }),
		validateEach("recorded wait", d.Recorded, func(w *report.RecordedWait) error {
			return cmp.Or(require(w.Frames != nil, "it lacks frames"), validateIndexes(len(d.Frames), w.Frames...), validateWord("state", w.State, graph.Blocked))
		}),
		validateEach("timeline", d.Pins, func(t *report.PinTimeline) error { return require(len(t.Pinned) > 0 && t.Step > 0, "it is empty") }),
		validateTasks(&d.Tasks, len(d.Stacks), redacted),
	)
}

func validateWaitGraph(g *report.WaitGraph, d *report.Detail, groups int) error {
	return cmp.Or(
		require(len(g.Nodes) > 0, "it has no nodes"),
		validateEach("node", g.Nodes, func(n *report.WaitNode) error {
			return cmp.Or(
				validateIndexes(len(d.Stacks), n.Stacks...), validateIndexes(d.Tasks.Len(), n.Tasks...),
				require(n.Group == nil || validateIndexes(groups, *n.Group) == nil, "its group is unknown"),
				require(n.Role == "" || n.Role == report.Cause || n.Role == report.Victim, "its role is unknown"),
			)
		}),
		validateEach("edge", g.Edges, func(e *report.WaitEdge) error {
			return cmp.Or(validateIndexes(len(g.Nodes), e.From, e.To), validateBasis(e.Basis))
		}),
	)
}

func validateStack(s *report.Stack, groups, frames int, redacted bool) error {
	return cmp.Or(
		require(s.Frames != nil, "it lacks frames"), validateIndexes(groups, s.Group), validateIndexes(frames, s.Frames...), validateIndexes(frames, s.Creator...),
		validateIndexes(frames, s.Origin...), validateCounts(s.Counts...),
		validateCounts(s.Tasks, s.MinWaitSeconds, s.MaxWaitSeconds), validateIDs(s.CauseOf...), validateIDs(s.VictimOf...),
		validateEach("label set", s.Labels, func(l *report.Labels) error {
			if redacted {
				return cmp.Or(validateCounts(l.Tasks), validateRedacted(l.Text))
			}
			return validateCounts(l.Tasks)
		}),
	)
}

func validateTasks(t *report.Tasks, stacks int, redacted bool) error {
	lengths := []int{len(t.ID), len(t.Parent), len(t.Stack), len(t.WaitSeconds), len(t.Stem), len(t.Serial)}
	err := cmp.Or(
		require(slices.Min(lengths) == slices.Max(lengths), "the columns of its tasks differ in length"),
		validateIndexes(stacks, t.Stack...), validateIndexes(len(t.Stems), t.Stem...),
	)
	if err != nil || !redacted {
		return err
	}
	numbered := slices.ContainsFunc(t.Serial, func(serial int32) bool { return serial >= 0 })
	return cmp.Or(validateRedacted(t.Stems...), require(!numbered, "its names are not redacted, as the report says"))
}
