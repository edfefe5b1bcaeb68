package dig

import (
	"cmp"
	"slices"

	"taskdump/report"
)

// examples is how many single tasks an entry names, unless all are asked for.
const examples = 3

func (s *search) compare(a, b *match) int {
	switch {
	case s.Recorded && s.ByWait:
		return cmp.Compare(b.Delay.Max, a.Delay.Max)
	case s.Recorded:
		return cmp.Or(min(len(b.CauseOf), 1)-min(len(a.CauseOf), 1), cmp.Compare(b.Delay.Total, a.Delay.Total))
	case s.ByWait:
		return cmp.Or(b.MaxWaitSeconds-a.MaxWaitSeconds, s.rank(a)-s.rank(b), b.Count-a.Count)
	}
	return cmp.Or(s.rank(a)-s.rank(b), b.Count-a.Count)
}

func (s *search) rank(m *match) int {
	switch {
	case s.finding != nil && slices.Contains(m.CauseOf, s.finding.ID):
		return 0
	case m.Idle:
		return 2
	}
	return 1
}

func (s *search) fillPage() {
	// What a profile only counts takes one place on the page.
	places := func(m *match) int {
		if s.listing.Each {
			return max(len(m.tasks), 1)
		}
		return 1
	}
	total := 0
	for _, m := range s.matches {
		total += places(m)
	}
	from, to := s.bounds(total)
	s.listing.More = total - to
	at := 0
	for _, m := range s.matches {
		part := Page{Limit: examples}
		if s.listing.Each {
			part = Page{Offset: from - at, Limit: to - max(from, at)}
		}
		if max(at, from) < min(at+places(m), to) {
			s.listing.Entries = append(s.listing.Entries, m.entry(part))
		}
		at += places(m)
	}
}

// entry completes the match with part of its tasks, the longest wait first.
func (m *match) entry(part Page) Entry {
	t := &m.detail.Tasks
	if m.MinWaitSeconds < m.MaxWaitSeconds {
		slices.SortFunc(m.tasks, func(a, b int32) int {
			return cmp.Or(cmp.Compare(t.WaitSeconds[b], t.WaitSeconds[a]), cmp.Compare(a, b))
		})
	}
	e, tasks := m.Entry, onPage(m.tasks, part)
	e.Tasks = slices.Grow(e.Tasks, len(tasks))
	for _, i := range tasks {
		e.Tasks = append(e.Tasks, Task{t.ID[i], t.Name(int(i)), t.Parent[i], int(t.WaitSeconds[i]), t.Targets[int(i)]})
	}
	frames := func(places []int) []*report.DetailFrame {
		frames := make([]*report.DetailFrame, len(places))
		for i, place := range places {
			frames[i] = &m.detail.Frames[place]
		}
		return frames
	}
	e.Frames, e.Creator = frames(m.frames), frames(m.creator)
	return e
}

func (s *search) nameFindings(r *report.Report) {
	named := map[string]bool{}
	for i := range s.listing.Entries {
		for _, id := range slices.Concat(s.listing.Entries[i].CauseOf, s.listing.Entries[i].VictimOf) {
			named[id] = true
		}
	}
	for i := range r.Findings {
		if f := &r.Findings[i]; named[f.ID] || f == s.finding {
			s.listing.Findings = append(s.listing.Findings, brief(f))
		}
	}
}
