package diagnosis

import (
	"slices"

	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/model"
	"taskdump/report/internal/severity"
)

// maxStack keeps a finding readable.
const maxStack = 128

// describe turns a fault into a finding that no longer refers to the graph.
func (a *analysis) describe(found fault.Identified) model.Finding {
	t := a.Describe(found.Fault)
	f := model.Finding{
		ID: found.ID, Kind: found.Kind, Severity: severity.Of(a.Graph, found.Fault), Title: t.Title, Tasks: t.Tasks,
		Site: a.QuoteFrame(found.Site), Rule: found.Rule.Name, Basis: model.Inferred,
		Doing: t.Doing, Via: t.Via, Why: t.Why, So: t.So, Fix: t.Fix, Chain: t.Chain, Symptoms: t.Symptoms,
		ExpectedWaitSeconds: model.Round(t.Wait.Seconds()), LostSeconds: model.Round(t.Lost.Seconds()), EstimatedBytes: t.Memory,
	}
	f.Instances = []model.Instance{{Process: a.Name, Severity: f.Severity, Tasks: f.Tasks}}
	if found.Proved {
		f.Basis = model.Proved
	}
	// Who accepted a request's connection is no news.
	if len(found.Cause) > 0 && found.Cause[0].Duty != cohort.Request {
		f.StartedAt = a.QuoteKnownFrame(found.Cause[0].Starter)
	} else if l := found.Lifetime; l != nil && a.Stack(l.Creator) != found.Stack {
		f.StartedAt = a.QuoteKnownFrame(a.Stack(l.Creator).Site)
	}
	for depth := range min(len(found.Stack.IDs), maxStack) {
		f.Stack = append(f.Stack, a.QuoteFrame(found.Stack.At(depth)))
	}
	if g := t.Growth; g != nil {
		f.Growth = &model.Growth{Counts: g.Counts, PerMinute: model.Round(60 * g.PerSecond), DoublesInSeconds: model.Round(g.Doubles.Seconds())}
	}
	// The first sighting is when the tasks involved appeared, if that was late in the series.
	if counts := a.Counts(cohort.Union(found.Cause, found.Victims())).Counts; len(counts) == len(a.Moments) {
		if first := slices.IndexFunc(counts, func(count int) bool { return count > 0 }); first > 0 {
			f.FirstSeen = a.Moments[first].Time
		}
	}
	return f
}
