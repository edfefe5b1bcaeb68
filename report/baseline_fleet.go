package report

import (
	"slices"

	"taskdump/report/history"
)

// ApplyFleetBaseline is [Report.ApplyBaseline] for merged reports, which go on listing a fault for as
// long as its dumps are kept. It is gone as soon as it is fixed, and new again if it comes back.
func (r *Report) ApplyFleetBaseline(baseline *Report) {
	present := func(of *Report) *Report {
		return &Report{Findings: slices.DeleteFunc(slices.Clone(of.Findings), func(f Finding) bool { return f.Fixed }), Redacted: of.Redacted}
	}
	r.ApplyBaseline(baseline)
	now := present(r)
	now.applyBaseline(present(baseline), func(*Finding) *history.Doubt { return nil })
	// Those that are no longer listed at all have no history, and so are judged by the dumps that are left.
	doubted := r.Unconfirmed
	r.Gone, r.Unconfirmed = nil, nil
	for _, gone := range now.Gone {
		if at := slices.IndexFunc(doubted, func(other Gone) bool { return other.ID == gone.ID }); at >= 0 {
			r.Unconfirmed = append(r.Unconfirmed, doubted[at])
		} else {
			r.Gone = append(r.Gone, gone)
		}
	}
	for i := range r.Findings {
		if !r.Findings[i].Fixed {
			r.Findings[i].Known, now.Findings = now.Findings[0].Known, now.Findings[1:]
		}
	}
}
