package diagnosis

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/findingid"
	"taskdump/report/internal/model"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/wording"
	"taskdump/report/rules"
)

// elsewhere returns the faults that only other parts of a series show: a stall that has ended, what
// dumps of other kinds of task show, and what a cut dump proves. More evidence must never hide them.
func (a *analysis) elsewhere(known []model.Finding) []model.Finding {
	var found []model.Finding
	add := func(moments []*graph.Snapshot, keep func(*fault.Fault, *model.Finding) bool) {
		part := a.of(moments)
		for _, f := range findingid.Assign(findFaults(part.Graph), a.Redacts) {
			isKnown := func(other model.Finding) bool { return other.ID == f.ID && other.Severity >= rules.Warning }
			if f.Level < strain.Alarm || len(f.Cause) == 0 || slices.ContainsFunc(known, isKnown) || slices.ContainsFunc(found, isKnown) {
				continue
			}
			if finding := part.describe(f); keep(f.Fault, &finding) {
				found = append(found, finding)
			}
		}
	}
	for _, moment := range a.EndedStalls() {
		add(a.Moments[:moment+1], a.markOver)
	}
	for _, moments := range a.OtherSeries() {
		add(moments, func(_ *fault.Fault, finding *model.Finding) bool {
			return !slices.ContainsFunc(known, func(other model.Finding) bool {
				return other.Severity >= rules.Warning && other.Site.Function == finding.Site.Function
			})
		})
	}
	// What is missing from a cut dump is no evidence, so it takes a holder that is seen, or waits that are long. Such
	// an inference may be a partial sight of a fault that the whole dumps show better.
	if cut := a.Cut(); len(cut) > 0 {
		add(cut[len(cut)-1:], func(f *fault.Fault, _ *model.Finding) bool {
			alone := !slices.ContainsFunc(known, func(other model.Finding) bool { return other.Severity >= rules.Warning })
			return f.Proved || alone && (f.Weakest.Structural() && f.Root.Pool == nil || f.Sign == strain.Stuck && f.Cause.MaxAge() > 0)
		})
	}
	return found
}

// markOver reports whether a fault of an earlier stretch lasted, and has ended. If so it rewords its finding.
func (a *analysis) markOver(f *fault.Fault, finding *model.Finding) bool {
	involved := cohort.Union(f.Cause, f.Victims()).BySite()
	p := a.Counts(a.Ever.Where(func(c *cohort.Cohort) bool {
		return slices.ContainsFunc(involved, func(set cohort.Set) bool { return set[0].SameWait(c) })
	}))
	s := p.Stretch()
	if s.End == s.Start || s.End == p.Points()-1 {
		return false
	}
	finding.Over = &model.Over{Counts: p.Counts, Start: p.Time(s.Start), Peak: p.Time(s.Peak), End: p.Time(s.End + 1)}
	finding.Severity, finding.Growth, finding.ExpectedWaitSeconds = min(finding.Severity, rules.Warning), nil, 0
	finding.Title, finding.So = wording.Ended(finding.Title, p, s)
	finding.FirstSeen = cmp.Or(finding.Over.Start, finding.FirstSeen)
	return true
}
