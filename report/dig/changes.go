package dig

import (
	"cmp"
	"math"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/history"
	"taskdump/report/internal/callstack"
)

// function returns the name of a site that is the same from one build to the next.
func function(p *report.Process, site *report.Frame) string {
	switch {
	case site == nil:
		return ""
	case isGo(p):
		return callstack.Enclosing(graph.Go, site.Function)
	}
	return callstack.Enclosing(graph.JVM, site.Function)
}

type groupKey struct {
	function, kind, waitsOn string
	idle                    bool
}

func keyOf(p *report.Process, g *report.Group) groupKey {
	return groupKey{function(p, g.Site), g.Kind, g.WaitsOn, g.Idle}
}

// A tally keeps rows in the order in which their keys were first seen.
type tally[Key comparable, Row any] struct {
	rows   []Row
	places map[Key]int
}

// row returns the row of a key, which is valid until the next call.
func (t *tally[Key, Row]) row(key Key) *Row {
	place, ok := t.places[key]
	if !ok {
		if t.places == nil {
			t.places = map[Key]int{}
		}
		place, t.places[key], t.rows = len(t.rows), len(t.rows), append(t.rows, *new(Row))
	}
	return &t.rows[place]
}

func (d *Diff) compareGroups(before, after *report.Report, sameProcess bool, n *notebook) []GroupChange {
	groups := tally[groupKey, GroupChange]{rows: []GroupChange{}}
	// A row is described by its largest group, on the later side if that has one.
	add := func(r *report.Report, count func(*GroupChange, *report.Group)) {
		for i := range r.Processes {
			p := &r.Processes[i]
			for j := range p.Groups {
				g := &p.Groups[j]
				row := groups.row(keyOf(p, g))
				if row.Kind == "" {
					*row = GroupChange{Kind: g.Kind, State: g.State, WaitsOn: g.WaitsOn, Idle: g.Idle, Unstarted: g.Unstarted, Site: g.Site}
				}
				count(row, g)
			}
		}
	}
	add(after, func(row *GroupChange, g *report.Group) {
		row.After, row.MaxWaitSeconds = row.After+g.Tasks, max(row.MaxWaitSeconds, g.MaxWaitSeconds)
	})
	add(before, func(row *GroupChange, g *report.Group) { row.Before += g.Tasks })

	stays := make([]stay, len(groups.rows))
	d.Followed = follow(before, after, sameProcess, n, func(key groupKey, s stay) { stays[groups.places[key]] = stays[groups.places[key]].add(s) })
	allCut := !slices.ContainsFunc(after.Inputs, func(input report.Input) bool { return input.Status == "ok" })
	rests, faulty := d.laterSideRests(), map[string]bool{}
	for _, f := range d.Findings {
		faulty[history.Frame(f.Site).Enclosing()] = f.Severity >= report.Warning || faulty[history.Frame(f.Site).Enclosing()]
	}
	for i := range groups.rows {
		row := &groups.rows[i]
		row.atFault = row.Site != nil && faulty[history.Frame(*row.Site).Enclosing()]
		if row.Change = changeOf(row.Before, row.After); d.Followed > 0 {
			row.Stayed, row.Stuck = &stays[i].tasks, stays[i].stuck(row.Before)
		}
		if (allCut || rests) && row.After < row.Before {
			row.Change = Unconfirmed
		}
	}
	noteKinds(groups.rows, n)
	slices.SortStableFunc(groups.rows, func(a, b GroupChange) int { return cmp.Or(a.rank()-b.rank(), b.weight()-a.weight(), b.After-a.After) })
	return groups.rows
}

// Notable reports whether the group changed or has tasks that stayed. One that is idle, or the
// runtime's own, tells something only if a finding is about it.
func (g *GroupChange) Notable() bool {
	return g.Stuck || g.Change != Same && (!g.Idle || g.atFault) || !g.Idle && g.Stayed != nil && *g.Stayed > 0
}

func (g *GroupChange) rank() int {
	switch {
	case g.Stuck || g.Change != Same && g.Notable():
		return 0
	case g.Notable():
		return 1
	case g.Change != Same:
		return 2
	}
	return 3
}

// weight is how many tasks came, went or are stuck.
func (g *GroupChange) weight() int {
	weight := max(g.After-g.Before, g.Before-g.After)
	if g.Stuck {
		return max(weight, *g.Stayed)
	}
	return weight
}

func changeOf[T int | float64](before, after T) Change {
	switch {
	case before == after:
		return Same
	case before == 0:
		return Appeared
	case after == 0:
		return Gone
	case after > before:
		return Grew
	}
	return Shrank
}

// noteKinds warns of two formats that list different things, such as jstack and a JSON dump.
func noteKinds(rows []GroupChange, n *notebook) {
	before, after := map[string]int{}, map[string]int{}
	for i := range rows {
		before[rows[i].Kind] += rows[i].Before
		after[rows[i].Kind] += rows[i].After
	}
	lone := slices.DeleteFunc(Kinds(), func(kind string) bool { return (before[kind] == 0) == (after[kind] == 0) })
	for _, kind := range lone {
		n.say(true, "Only one side has "+kind+"s; the other's format may not list them.")
	}
}

func (d *Diff) compareWaits(before, after *report.Report) []WaitChange {
	waits := tally[[2]string, WaitChange]{rows: []WaitChange{}}
	add := func(r *report.Report, total func(*WaitChange) *time.Duration) {
		for i := range r.Processes {
			p := &r.Processes[i]
			if p.Detail == nil {
				continue
			}
			for _, w := range p.Detail.Recorded {
				row := waits.row([2]string{function(p, w.Site), w.Event})
				row.Event, row.Site = w.Event, cmp.Or(row.Site, w.Site)
				row.Application = row.Application || slices.ContainsFunc(w.Frames, func(frame int) bool { return p.Detail.Frames[frame].Application })
				*total(row) += w.Total
			}
		}
	}
	add(after, func(row *WaitChange) *time.Duration { return &row.After })
	add(before, func(row *WaitChange) *time.Duration { return &row.Before })

	// A recording that is twice as long has twice the waits without any change.
	scale := 1.0
	if d.Before.Window > 0 && d.After.Window > 0 {
		scale = d.After.Window.Seconds() / d.Before.Window.Seconds()
	}
	const noise = 0.1
	rests := d.laterSideRests()
	shift := func(w WaitChange) float64 { return math.Abs(w.After.Seconds() - scale*w.Before.Seconds()) }
	for i, w := range waits.rows {
		if waits.rows[i].Change = changeOf(scale*w.Before.Seconds(), w.After.Seconds()); shift(w) < noise*w.After.Seconds() {
			waits.rows[i].Change = Same
		} else if change := waits.rows[i].Change; rests && (change == Gone || change == Shrank) {
			waits.rows[i].Change = Unconfirmed
		}
	}
	// Outside the application, most waits are those of idle workers.
	rank := func(w WaitChange) int {
		if w.Application || w.Event == graph.EventPinned.String() || w.Event == graph.EventUnlock.String() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(waits.rows, func(a, b WaitChange) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(shift(b), shift(a))) })
	return waits.rows
}
