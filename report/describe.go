package report

import (
	"math"
	"slices"

	"taskdump/report/internal/cohort"
	"taskdump/report/internal/severity"
)

// maxStack keeps a finding readable.
const maxStack = 128

// describe turns a fault into a finding that no longer refers to the graph.
func (a *analysis) describe(found identified) Finding {
	t := a.Describe(found.Fault)
	f := Finding{
		ID: found.id, Kind: found.Kind, Severity: severity.Of(a.Graph, found.Fault), Title: t.Title, Tasks: t.Tasks,
		Site: a.frame(found.Site), Rule: found.Rule.Name, Basis: Inferred,
		Doing: t.Doing, Via: t.Via, Why: t.Why, So: t.So, Fix: t.Fix, Chain: t.Chain, Symptoms: t.Symptoms,
		ExpectedWaitSeconds: round(t.Wait.Seconds()), LostSeconds: round(t.Lost.Seconds()), EstimatedBytes: t.Memory,
	}
	f.Instances = []Instance{{Process: a.Name, Severity: f.Severity, Tasks: f.Tasks}}
	if found.Proved {
		f.Basis = Proved
	}
	// Who accepted a request's connection is no news.
	if len(found.Cause) > 0 && found.Cause[0].Duty != cohort.Request {
		f.StartedAt = a.optionalFrame(found.Cause[0].Starter)
	} else if l := found.Lifetime; l != nil && a.Stack(l.Creator) != found.Stack {
		f.StartedAt = a.optionalFrame(a.Stack(l.Creator).Site)
	}
	for depth := range min(len(found.Stack.IDs), maxStack) {
		f.Stack = append(f.Stack, a.frame(found.Stack.At(depth)))
	}
	if g := t.Growth; g != nil {
		f.Growth = &Growth{g.Counts, round(60 * g.PerSecond), round(g.Doubles.Seconds())}
	}
	// The first sighting is when the tasks involved appeared, if that was late in the series.
	if counts := a.Counts(cohort.Union(found.Cause, found.Victims())).Counts; len(counts) == len(a.Moments) {
		if first := slices.IndexFunc(counts, func(count int) bool { return count > 0 }); first > 0 {
			f.FirstSeen = a.Moments[first].Time
		}
	}
	return f
}

func round(x float64) float64 { return math.Round(x*100) / 100 }
