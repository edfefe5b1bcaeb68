package baseline

import (
	"slices"

	"taskdump/report"
	"taskdump/report/history"
)

// ApplyToFleet is [Apply] for merged reports, which go on listing a fault for as
// long as its dumps are kept. It is gone as soon as it is fixed, and new again if it comes back.
func ApplyToFleet(r, baseline *report.Report) {
	present := func(of *report.Report) *report.Report {
		return &report.Report{Findings: slices.DeleteFunc(slices.Clone(of.Findings), func(f report.Finding) bool { return f.Fixed }), Redacted: of.Redacted}
	}
	Apply(r, baseline)
	now := present(r)
	apply(now, present(baseline), func(*report.Finding) *history.Doubt { return nil })
	// Those that are no longer listed at all have no history, and so are judged by the dumps that are left.
	doubted := r.Unconfirmed
	r.Gone, r.Unconfirmed = nil, nil
	for _, gone := range now.Gone {
		if at := slices.IndexFunc(doubted, func(other report.Gone) bool { return other.ID == gone.ID }); at >= 0 {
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
