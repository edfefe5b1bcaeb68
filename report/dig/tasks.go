package dig

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"taskdump/report"
)

// Tasks lists the tasks of each process's newest snapshot by stack: those at fault first if the
// query names a finding, idle ones last. The report must have been made with [report.Options.Detail].
func Tasks(r *report.Report, q Query) (*Listing, error) {
	finding, err := q.finding(r)
	if err = cmp.Or(q.Check(), err); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(r.Processes, func(p report.Process) bool { return p.Detail == nil }) {
		return nil, errors.New("the report holds no stacks; it was made without detail")
	}
	s := search{Query: q, finding: finding}
	chosen := namePattern(q.Process, r.Redacted)
	for i := range r.Processes {
		if p := &r.Processes[i]; chosen.matches(p.Name) {
			s.processes = append(s.processes, p)
		}
	}
	s.Recorded = q.Recorded || !s.any(hasSnapshot) && s.any(hasRecorded)
	s.listing = &Listing{
		Schema: report.Schema, Redacted: r.Redacted, Recorded: s.Recorded, Each: q.Each && !s.Recorded, Page: q.Page,
		Processes: len(s.processes), Entries: []Entry{}, Findings: []Finding{},
	}
	blamed := map[string][]string{}
	for i := range r.Findings {
		f := &r.Findings[i]
		blamed[f.Site.Function] = append(blamed[f.Site.Function], f.ID)
	}
	for _, p := range s.processes {
		if s.Recorded {
			s.matchRecorded(p, blamed)
		} else {
			s.matchStacks(p)
		}
	}
	slices.SortStableFunc(s.matches, s.compare)
	s.fillPage()
	s.nameFindings(r)
	s.listing.Notes = append([]string{}, slices.Concat(s.notes(r), losses(r))...)
	return s.listing, nil
}

type search struct {
	Query
	finding   *report.Finding
	processes []*report.Process
	matches   []*match
	listing   *Listing

	unnamed bool // some tasks were counted by their labels, and cannot be listed
}

// A match is an entry that is yet to get its frames and tasks, which only those on the page need.
type match struct {
	Entry
	detail          *report.Detail
	frames, creator []int
	tasks           []int32 // in detail.Tasks
}

func (s *search) any(test func(*report.Process) bool) bool {
	return slices.ContainsFunc(s.processes, test)
}

func hasSnapshot(p *report.Process) bool { return len(p.Snapshots) > 0 }

func hasRecorded(p *report.Process) bool { return len(p.Detail.Recorded) > 0 }

func (s *search) add(m *match) {
	if m.Count > 0 {
		s.matches = append(s.matches, m)
		s.listing.Matched += m.Count
		s.listing.Stacks++
	}
}

func (s *search) matchStacks(p *report.Process) {
	d := p.Detail
	hasFrames := frameTest(s.Frames, p)
	matches := make([]*match, len(d.Stacks))
	for i := range d.Stacks {
		stack := &d.Stacks[i]
		s.listing.Total += stack.Tasks
		if g := &p.Groups[stack.Group]; s.wants(g, stack) && hasFrames(stack.Frames, stack.Creator, stack.Origin) {
			matches[i] = newMatch(p, g, stack)
		}
	}
	name := namePattern(s.Name, s.listing.Redacted)
	ids := make(map[uint64]bool, len(s.IDs))
	for _, id := range s.IDs {
		ids[id] = true
	}
	for i, place := range d.Tasks.Stack {
		switch m := matches[place]; {
		case m == nil:
		case time.Duration(d.Tasks.WaitSeconds[i])*time.Second < s.MinWait:
		case len(ids) > 0 && !ids[d.Tasks.ID[i]]:
		case s.Name != "" && !name.matches(d.Tasks.Name(i)):
		case len(s.Labels) > 0 && len(m.Labels) == 0 && !hasLabels(d.Tasks.Name(i), s.Labels):
		default:
			m.tasks = append(m.tasks, int32(i))
		}
	}
	for _, m := range matches {
		if m != nil {
			s.narrow(m)
			s.add(m)
		}
	}
}

func (s *search) involves(stack *report.Stack) bool {
	return s.finding == nil || slices.Contains(stack.CauseOf, s.finding.ID) || slices.Contains(stack.VictimOf, s.finding.ID)
}

func (s *search) wants(g *report.Group, stack *report.Stack) bool {
	return s.involves(stack) && (!s.NoIdle || !g.Idle) && among(s.States, g.State) && among(s.WaitsOn, g.WaitsOn) && among(s.Kinds, g.Kind)
}

func newMatch(p *report.Process, g *report.Group, stack *report.Stack) *match {
	m := &match{detail: p.Detail, frames: stack.Frames, creator: stack.Creator, Entry: Entry{
		Process: p.Name, Count: stack.Tasks, Kind: g.Kind, State: g.State, WaitsOn: g.WaitsOn, Object: stack.Object, Holds: g.Holds,
		Idle: g.Idle, Marks: stack.Marks, MinWaitSeconds: stack.MinWaitSeconds, MaxWaitSeconds: stack.MaxWaitSeconds,
		CauseOf: stack.CauseOf, VictimOf: stack.VictimOf, Labels: stack.Labels, Site: g.Site,
	}}
	if g.Unstarted {
		m.Marks = append(slices.Clip(m.Marks), "unstarted")
	}
	return m
}

// narrow makes an entry's figures those of the tasks that passed the filter.
func (s *search) narrow(m *match) {
	whole := m.Count
	if s.looksAtTasks() || len(s.Labels) > 0 && len(m.Labels) == 0 {
		m.Count, m.MinWaitSeconds, m.MaxWaitSeconds = len(m.tasks), m.MaxWaitSeconds, 0
		for _, task := range m.tasks {
			wait := int(m.detail.Tasks.WaitSeconds[task])
			m.MinWaitSeconds, m.MaxWaitSeconds = min(m.MinWaitSeconds, wait), max(m.MaxWaitSeconds, wait)
		}
	}
	if len(m.Labels) == 0 {
		return
	}
	m.Labels = slices.DeleteFunc(slices.Clone(m.Labels), func(l report.Labels) bool { return !hasLabels(l.Text, s.Labels) })
	slices.SortStableFunc(m.Labels, func(a, b report.Labels) int { return b.Tasks - a.Tasks })
	labelled := 0
	for _, labels := range m.Labels {
		labelled += labels.Tasks
	}
	// A profile counts labels, and a traceback of the same moment does not say whose they are.
	if len(s.Labels) > 0 && labelled < whole {
		s.unnamed = s.unnamed || labelled > 0 && len(m.tasks) > 0
		m.Count, m.tasks = min(m.Count, labelled), nil
	}
}

// matchRecorded takes the waits under the function of a finding for its evidence.
func (s *search) matchRecorded(p *report.Process, blamed map[string][]string) {
	hasFrames := frameTest(s.Frames, p)
	for _, w := range p.Detail.Recorded {
		s.listing.Total += int(w.Count)
		var causeOf []string
		for _, frame := range w.Frames {
			causeOf = append(causeOf, blamed[p.Detail.Frames[frame].Function]...)
		}
		slices.Sort(causeOf)
		if s.asksWhoWaited() || s.finding != nil && !slices.Contains(causeOf, s.finding.ID) || w.Max < s.MinWait ||
			!among(s.States, w.State) || !among(s.WaitsOn, w.WaitsOn) || !hasFrames(w.Frames, nil, nil) {
			continue
		}
		s.add(&match{detail: p.Detail, frames: w.Frames, Entry: Entry{
			Process: p.Name, Count: int(w.Count), State: w.State, WaitsOn: w.WaitsOn, CauseOf: slices.Compact(causeOf),
			Site: w.Site, Delay: &Delay{w.Event, w.Total, w.Max},
		}})
	}
}

func (s *search) asksWhoWaited() bool {
	return s.Name != "" || len(s.IDs)+len(s.Labels)+len(s.Kinds) > 0
}
