package model

import (
	"slices"

	"taskdump/report/internal/words"
	"taskdump/report/rules"
)

// A Verdict is what a report without a warning comes to.
type Verdict struct {
	Text  string // a sentence; empty if the report has a warning
	Clear bool   // nothing stands out, and nothing essential was missing
}

// Verdict never lets "No fault found" stand alone above a hint, or when the tasks themselves were not seen.
func (r *Report) Verdict() Verdict {
	if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity >= rules.Warning && !f.Fixed }) {
		return Verdict{}
	}
	if len(r.Processes)+len(r.Findings) == 0 && r.Fleet == nil {
		return Verdict{Text: "No dump was found, so nothing was checked."}
	}
	var unseen []string
	for i := range r.Processes {
		for _, gap := range r.Processes[i].NotChecked {
			if gap.Unseen != "" && !slices.Contains(unseen, gap.Unseen) {
				unseen = append(unseen, gap.Unseen)
			}
		}
	}
	v := Verdict{Text: "No fault found"}
	switch {
	case len(unseen) > 0:
		v.Text += ", but the input does not list the " + words.List(unseen, len(unseen)) + ", so it cannot show one that is stuck."
	case slices.ContainsFunc(r.Inputs, Input.Damaged):
		v.Text += " in the part that could be read."
	default:
		v.Text, v.Clear = v.Text+" in what could be checked.", true
	}
	if len(r.Findings) > 0 && !r.Findings[0].Fixed {
		if v.Clear {
			v = Verdict{Text: "No fault is proved."}
		}
		if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Muted == "" && !f.Fixed }); i >= 0 {
			v.Text += " Worth a look: " + r.Findings[i].Title + "."
		}
	}
	return v
}

// Gaps returns what could not be checked in any of the processes, with one gap for each command.
func (r *Report) Gaps() []rules.Gap {
	var all []rules.Gap
	for i := range r.Processes {
		all = append(all, r.Processes[i].NotChecked...)
	}
	return rules.JoinGaps(all)
}
