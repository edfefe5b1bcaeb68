package fleet

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/walk"
	"taskdump/report/rules"
)

// A Comparison is a claim about how a count of tasks stands to the same count in the siblings.
type Comparison struct {
	Claim Claim `json:"claim"`
	Tally
	Connections []Tally `json:"connections,omitempty"` // the process's readers of connections
}

// A Claim is one way for a count to compare with the siblings' median.
type Claim string

// The claims.
const (
	Usual   Claim = "usual"   // the same
	Extreme Claim = "extreme" // far more, and the siblings have some
	Unique  Claim = "unique"  // many, and the siblings have none
)

// Holds reports whether the siblings bear the claim out. An instance with more clients has more of
// everything that serves a client.
func (c *Comparison) Holds(siblings Siblings) bool {
	if siblings.Instances() < threshold.Siblings {
		return false
	}
	typical, extraConnections := siblings.Typical(c.Place), 0
	if c.Claim == Usual {
		return typical == c.Tasks
	}
	for _, readers := range c.Connections {
		extraConnections += max(readers.Tasks-siblings.Typical(readers.Place), 0)
	}
	return (typical == 0) == (c.Claim == Unique) && c.Tasks >= threshold.OutlierFactor*typical && threshold.Few*extraConnections < c.Tasks
}

// A Supposition is a fault that stands only if the process's siblings bear it out.
type Supposition struct {
	If       Comparison
	Fault    *fault.Fault
	Replaces []*fault.Fault
}

// Suppose returns how the faults of one process would change with what its siblings show.
func Suppose(g *waitgraph.Graph, faults []*fault.Fault) []Supposition {
	var all []Supposition
	var explained []cohort.Set
	for _, f := range faults {
		if f.Level < strain.Alarm {
			continue
		}
		tasks := cohort.Union(f.Cause, f.Stalled)
		explained = append(explained, tasks, f.Victims())
		// The same number of clients on every instance is configuration.
		if f.Rule == rules.UnsharedClient && g.Counts(tasks).Size != progress.Growing {
			hint := *f
			hint.Level = strain.Hint
			all = append(all, Supposition{Comparison{Claim: Usual, Tally: tally(tasks.BySite()[0])}, &hint, []*fault.Fault{f}})
		}
	}
	return append(all, outliers(g, g.Cohorts.Without(cohort.Union(explained...)), faults)...)
}

func outliers(g *waitgraph.Graph, unexplained cohort.Set, known []*fault.Fault) (all []Supposition) {
	var connections []Tally
	inbound := g.Inbound.Present().BySite()
	for _, set := range inbound[:min(len(inbound), threshold.MaxFleetSites)] {
		connections = append(connections, tally(set))
	}
	var suspects []*fault.Fault
	tallies := map[*fault.Fault]Tally{}
	sets := unexplained.Where(func(c *cohort.Cohort) bool { return !c.Idle() && c.Site.Known() && !c.Inbound }).BySite()
	for _, set := range sets[:min(len(sets), threshold.MaxFleetSites)] {
		if p := g.Counts(set); set.Count() < threshold.Many || p.Points() > 1 && p.Growth() <= 0 {
			continue
		}
		f := walk.Blame(g, g.Awaited(set[0]))
		if !f.Weakest.Structural() {
			f = fault.New(rules.FleetOutlier, strain.AlarmIf(set[0].Parked(), strain.Hint), set)
		}
		suspects, tallies[f] = append(suspects, f), tally(set)
	}
	for _, f := range walk.Distinct(g, suspects) {
		involved := cohort.Union(f.Cause, f.Victims()).Members()
		hints := slices.DeleteFunc(slices.Clone(known), func(other *fault.Fault) bool { return other.Level == strain.Alarm || !other.Cause.Most(involved) })
		// A leader, or the instance that runs a batch, differs too; but it starts its workers at once.
		unique := *f
		if lineage := g.Lineage(f.Cause); lineage.Parents == 1 && len(lineage.Living) > 0 && !f.Cause.Serving() && lineage.Living[0].Wait != graph.WaitPoll {
			unique.Level = strain.Hint
		}
		all = append(all, Supposition{Comparison{Extreme, tallies[f], connections}, f, hints}, Supposition{Comparison{Unique, tallies[f], connections}, &unique, hints})
	}
	return all
}
