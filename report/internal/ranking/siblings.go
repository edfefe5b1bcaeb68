package ranking

import (
	"time"

	"taskdump/report/internal/diagnosis"
	"taskdump/report/internal/fleet"
)

// Dumps are of about the same time if they lie in the same or adjacent periods. So a collection that
// runs past midnight stays together, and two nights stay apart.
const period = 6 * time.Hour

// A processKind is one program in one service.
type processKind struct{ service, program string }

// A generation is the processes of one kind in one period.
type generation struct {
	processKind
	period int64 // undated if the dumps do not say when
}

const undated = 0

func generationOf(d *diagnosis.Diagnosis) generation {
	g := generation{processKind: processKind{d.Service, d.TaskCounts.Program}}
	if !d.LastSeen.IsZero() {
		g.period = d.LastSeen.Unix() / int64(period.Seconds())
	}
	return g
}

// isSibling reports whether the processes of two generations can be compared.
func (g generation) isSibling(other generation) bool {
	return g.processKind == other.processKind &&
		(g.period == undated || other.period == undated || max(g.period-other.period, other.period-g.period) <= 1)
}

// populations holds the task counts of a fleet, by kind and period.
type populations map[processKind]map[int64]*fleet.Population

// count adds the diagnoses of one instance, which are in time order. Of those in one
// generation only the newest counts, so that an instance that keeps restarting has one vote.
func (p populations) count(history []*diagnosis.Diagnosis) {
	for i, d := range history {
		g := generationOf(d)
		if g.program == "" || i+1 < len(history) && g == generationOf(history[i+1]) {
			continue
		}
		if p[g.processKind] == nil {
			p[g.processKind] = map[int64]*fleet.Population{}
		}
		if p[g.processKind][g.period] == nil {
			p[g.processKind][g.period] = &fleet.Population{}
		}
		p[g.processKind][g.period].Add(d.TaskCounts)
	}
}

func (p populations) siblings(g generation) fleet.Siblings {
	var siblings fleet.Siblings
	for period, population := range p[g.processKind] {
		if g.isSibling(generation{g.processKind, period}) {
			siblings = append(siblings, population)
		}
	}
	return siblings
}
