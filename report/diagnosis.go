package report

import (
	"cmp"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/rules"
)

// A Diagnosis is all that a report needs of one process, without the graph. It can be stored as JSON,
// and [Merge] makes one report of any number.
type Diagnosis struct {
	Service string `json:"service,omitempty"` // only processes of one service are siblings
	Seen           // the times of its first and last dump

	Process   Process     `json:"process"` // its Name is the instance's
	Findings  []Finding   `json:"findings,omitempty"`
	Census    view.Census `json:"census"`
	Revisions []revision  `json:"revisions,omitempty"`
}

// A revision is how the findings change if a comparison with the siblings holds.
type revision struct {
	If    rules.Comparison `json:"if"`
	Drop  []int            `json:"drop,omitempty"` // in Findings
	Add   []Finding        `json:"add,omitempty"`
	Under []int            `json:"under,omitempty"` // the revisions that explain this one
}

// Diagnose runs the rules over one process of a service, whose name may be empty. It does not change the process.
func Diagnose(process *graph.Process, service string, options Options) *Diagnosis {
	d := diagnose(options.forMerge().process(process), options, true)
	if d.Service = service; options.Redact {
		d.concealService(process)
	}
	return d
}

func diagnose(process *graph.Process, options Options, inFleet bool) *Diagnosis {
	v := view.New(process, view.Options{Catalog: options.Catalog, App: options.App, Redact: options.Redact})
	found, suppositions, gaps := rules.Run(v, inFleet)
	causes := fold(v, found)
	d := &Diagnosis{Seen: span(process), Process: summarize(v, gaps)}
	for _, c := range causes {
		d.Findings = append(d.Findings, sight(v, c))
	}
	if inFleet {
		d.Census = v.Census()
	}
	possible := slices.Clone(causes)
	for _, s := range suppositions {
		r, added := revise(v, found, causes, s)
		d.Revisions = append(d.Revisions, r)
		for _, root := range added {
			if options.Detail && !slices.ContainsFunc(possible, func(c *cause) bool { return identify(v, c.Finding) == identify(v, root.Finding) }) {
				possible = append(possible, root)
			}
		}
	}
	d.nestRevisions(v, found, suppositions)
	if options.Detail {
		d.Process.Detail = detail(v, possible)
	}
	return d
}

func span(process *graph.Process) Seen {
	var seen Seen
	for _, snapshot := range process.Snapshots {
		seen.Cover(snapshot.Time)
	}
	for _, recording := range process.Recordings {
		if !recording.Start.IsZero() {
			seen.Cover(recording.Start, recording.Start.Add(recording.Window))
		}
	}
	return seen
}

// sight describes a cause. Its first sighting is when the tasks involved appeared, if that was late in the series.
func sight(v *view.View, c *cause) Finding {
	f := describe(v, c)
	if involved := view.Union(c.Cause, c.Victims); len(involved) > 0 {
		if counts := v.Counts(involved).Counts; len(counts) == len(v.Moments) {
			if first := slices.IndexFunc(counts, func(count int) bool { return count > 0 }); first > 0 {
				f.FirstSeen = v.Moments[first].Time
			}
		}
	}
	return f
}

// revise folds the findings again as they would be with s, and returns the difference.
func revise(v *view.View, found []*rules.Finding, before []*cause, s rules.Supposition) (r revision, added []*cause) {
	r.If = s.If
	unchanged := map[*rules.Finding]bool{}
	for _, root := range fold(v, supposing(found, s)) {
		touched := !slices.ContainsFunc(before, func(c *cause) bool { return c.Finding == root.Finding })
		root.walk(func(c *cause) { touched = touched || c.Finding == s.Finding })
		if unchanged[root.Finding] = !touched; touched {
			r.Add, added = append(r.Add, sight(v, root)), append(added, root)
		}
	}
	for i, root := range before {
		if !unchanged[root.Finding] {
			r.Drop = append(r.Drop, i)
		}
	}
	return r, added
}

func supposing(found []*rules.Finding, suppositions ...rules.Supposition) []*rules.Finding {
	all := slices.Clone(found)
	for _, s := range suppositions {
		if i := slices.Index(all, s.Replaces); i >= 0 {
			all[i] = s.Finding
		} else {
			all = append(all, s.Finding)
		}
	}
	return all
}

// nestRevisions notes which supposed findings would be symptoms of others, if both stood.
func (d *Diagnosis) nestRevisions(v *view.View, found []*rules.Finding, suppositions []rules.Supposition) {
	if !slices.ContainsFunc(suppositions, func(s rules.Supposition) bool { return s.If.Place != suppositions[0].If.Place }) {
		return
	}
	index := func(c *cause) int {
		return slices.IndexFunc(suppositions, func(s rules.Supposition) bool { return s.Finding == c.Finding })
	}
	for _, root := range fold(v, supposing(found, suppositions...)) {
		root.walk(func(c *cause) {
			i := index(c)
			for above := c.parent; i >= 0 && above != nil; above = above.parent {
				explains := index(above)
				for j, s := range suppositions {
					// Claims about one place exclude each other, and any of them explains as much.
					if explains >= 0 && s.If.Tally == suppositions[explains].If.Tally && s.If.Tally != suppositions[i].If.Tally && s.Finding.Severity >= c.Severity {
						d.Revisions[i].Under = append(d.Revisions[i].Under, j)
					}
				}
			}
		})
	}
}

// settle returns the findings as the siblings leave them.
func (d *Diagnosis) settle(siblings view.Siblings) []Finding {
	holds := func(i int) bool { return i >= 0 && i < len(d.Revisions) && d.Revisions[i].If.Holds(siblings) }
	var findings []Finding
	dropped := map[int]bool{}
	for i, r := range d.Revisions {
		if !holds(i) {
			continue
		}
		for _, index := range r.Drop {
			dropped[index] = true
		}
		if slices.ContainsFunc(r.Under, holds) {
			continue
		}
		for _, f := range r.Add {
			if at := slices.Index(f.Why, rules.PendingEvidence); at >= 0 {
				f.Why = slices.Clone(f.Why)
				f.Why[at] = r.If.Evidence(siblings)
			}
			findings = append(findings, f)
		}
	}
	for i := range d.Findings {
		if !dropped[i] {
			findings = append(findings, d.Findings[i])
		}
	}
	for i := range findings {
		f := &findings[i]
		f.Seen = Seen{cmp.Or(f.FirstSeen, d.FirstSeen), d.LastSeen}
	}
	return findings
}

// keepOnly takes out the mentions of supposed findings that did not stand.
func (d *Detail) keepOnly(findings []Finding) {
	prune := func(ids []string) []string {
		var kept []string
		for _, id := range ids {
			if slices.ContainsFunc(findings, func(f Finding) bool { return f.ID == id }) {
				kept = append(kept, id)
			}
		}
		return kept
	}
	for i := range d.Stacks {
		stack := &d.Stacks[i]
		stack.CauseOf, stack.VictimOf = prune(stack.CauseOf), prune(stack.VictimOf)
	}
}

// sources returns the files that the process was read from, the newest last.
func (d *Diagnosis) sources() []string {
	var all []string
	add := func(sources []string) {
		for _, source := range sources {
			if !slices.Contains(all, source) {
				all = append(all, source)
			}
		}
	}
	for _, recording := range d.Process.Recordings {
		add(recording.Sources)
	}
	for _, snapshot := range d.Process.Snapshots {
		add(snapshot.Sources)
	}
	return all
}

// Seen is the first and the last time at which something was seen. Both are zero if no dump says when.
type Seen struct {
	FirstSeen time.Time `json:"first_seen,omitzero"`
	LastSeen  time.Time `json:"last_seen,omitzero"`
}

// Cover widens s to take in the times that are not zero.
func (s *Seen) Cover(times ...time.Time) {
	for _, at := range times {
		if at.IsZero() {
			continue
		}
		if s.FirstSeen.IsZero() || at.Before(s.FirstSeen) {
			s.FirstSeen = at.UTC()
		}
		if at.After(s.LastSeen) {
			s.LastSeen = at.UTC()
		}
	}
}
