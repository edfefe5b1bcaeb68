// Package diagnosis takes one process through the steps from its graph to its findings.
package diagnosis

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/fleet"
	"taskdump/report/internal/model"
	"taskdump/report/internal/wording"
)

// A Diagnosis is all that a report needs of one process, without the graph. It can be stored as JSON,
// and package merge makes one report of any number.
type Diagnosis struct {
	IDVersion int `json:"id_version"` // see [model.IDVersion]

	Service    string `json:"service,omitempty"` // only processes of one service are siblings
	model.Seen        // the times of its first and last dump

	Process    model.Process    `json:"process"` // its Name is the instance's
	Findings   []model.Finding  `json:"findings,omitempty"`
	TaskCounts fleet.TaskCounts `json:"census"`
	Revisions  []Revision       `json:"revisions,omitempty"`
}

// A Revision is how the findings change if a comparison with the siblings holds.
type Revision struct {
	If    fleet.Comparison `json:"if"`
	Drop  []int            `json:"drop,omitempty"` // in Findings
	Add   []model.Finding  `json:"add,omitempty"`
	Under []int            `json:"under,omitempty"` // the revisions that explain this one; only stored results have any
}

func span(process *graph.Process) model.Seen {
	var seen model.Seen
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

// Among returns the findings as a comparison with the siblings leaves them.
func (d *Diagnosis) Among(siblings fleet.Siblings) []model.Finding {
	holds := func(i int) bool { return i >= 0 && i < len(d.Revisions) && d.Revisions[i].If.Holds(siblings) }
	var findings []model.Finding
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
		f.Seen = model.Seen{FirstSeen: cmp.Or(f.FirstSeen, d.FirstSeen), LastSeen: d.LastSeen}
	}
	return findings
}
