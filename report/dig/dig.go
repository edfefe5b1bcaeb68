// Package dig answers the questions that follow a diagnosis: [Tasks] lists tasks with their whole
// stacks, and [Compare] says what changed between two reports. Both take time in proportion to
// their input, change nothing in it, and give their result a [Page] at a time.
package dig

import "taskdump/report"

// A Page chooses part of a long result. The zero value is all of it.
type Page struct {
	Offset int `json:"offset"`
	Limit  int `json:"limit,omitzero"` // zero for no limit
}

// bounds returns the part of count items that is on the page.
func (p Page) bounds(count int) (from, to int) {
	from = min(max(p.Offset, 0), count)
	if p.Limit <= 0 {
		return from, count
	}
	return from, from + min(p.Limit, count-from)
}

func onPage[T any](items []T, p Page) []T {
	from, to := p.bounds(len(items))
	return items[from:to]
}

// A Finding is a [report.Finding] in brief.
type Finding struct {
	ID       string          `json:"id"`
	Kind     report.Kind     `json:"kind"`
	Severity report.Severity `json:"severity"`
	Title    string          `json:"title"`
	Site     report.Frame    `json:"site"`
}

func brief(f *report.Finding) Finding { return Finding{f.ID, f.Kind, f.Severity, f.Title, f.Site} }

// losses says which inputs could not be read whole, since their tasks are then missing from any count.
func losses(r *report.Report) []string {
	const most = 5
	var notes []string
	for _, input := range r.Inputs {
		if !input.Damaged() {
			continue
		}
		if len(notes) == most {
			return append(notes, "More inputs could not be read whole.")
		}
		notes = append(notes, input.Path+" could not be read whole: "+input.Message+".")
	}
	return notes
}
