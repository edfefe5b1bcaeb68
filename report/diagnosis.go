package report

import (
	"cmp"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/report/internal/fleet"
	"taskdump/report/internal/wording"
)

// A Diagnosis is all that a report needs of one process, without the graph. It can be stored as JSON,
// and [Merge] makes one report of any number.
type Diagnosis struct {
	IDVersion int `json:"id_version"` // see [IDVersion]

	Service string `json:"service,omitempty"` // only processes of one service are siblings
	Seen           // the times of its first and last dump

	Process    Process          `json:"process"` // its Name is the instance's
	Findings   []Finding        `json:"findings,omitempty"`
	TaskCounts fleet.TaskCounts `json:"census"`
	Revisions  []revision       `json:"revisions,omitempty"`
}

// A revision is how the findings change if a comparison with the siblings holds.
type revision struct {
	If    fleet.Comparison `json:"if"`
	Drop  []int            `json:"drop,omitempty"` // in Findings
	Add   []Finding        `json:"add,omitempty"`
	Under []int            `json:"under,omitempty"` // the revisions that explain this one; only stored results have any
}

// Diagnose diagnoses one process of a service, whose name may be empty. It does not change the process.
func Diagnose(process *graph.Process, service string, options Options) *Diagnosis {
	d := diagnose(options.forMerge().process(process), options, true)
	d.IDVersion = IDVersion
	if d.Service = service; options.Redact {
		d.concealService(process)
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

// settle returns the findings as the siblings leave them.
func (d *Diagnosis) settle(siblings fleet.Siblings) []Finding {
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
			if at := slices.Index(f.Why, wording.PendingEvidence); at >= 0 {
				f.Why = slices.Clone(f.Why)
				f.Why[at] = wording.SiblingEvidence(siblings.Instances(), siblings.Typical(r.If.Place))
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
func (p *Process) sources() []string {
	var all []string
	seen := map[string]bool{}
	add := func(sources []string) {
		for _, source := range sources {
			if !seen[source] {
				all, seen[source] = append(all, source), true
			}
		}
	}
	for _, recording := range p.Recordings {
		add(recording.Sources)
	}
	for _, snapshot := range p.Snapshots {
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
