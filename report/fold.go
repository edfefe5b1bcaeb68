package report

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/rules"
)

// A cause is a finding with the findings that it explains.
type cause struct {
	*rules.Finding
	order    int // its place among the findings, which follows the order of the rules
	parent   *cause
	symptoms []*cause
	waits    bool // its own tasks are among the victims of its parent
}

func (c *cause) root() *cause {
	for c.parent != nil {
		c = c.parent
	}
	return c
}

// walk visits c and all that it explains.
func (c *cause) walk(visit func(*cause)) {
	visit(c)
	for _, symptom := range c.symptoms {
		symptom.walk(visit)
	}
}

// maxFindings bounds the folding in a dump with a vast number of faulty sites.
const maxFindings = 2000

// fold walks from waiters to holders. It returns the findings that nothing else explains, each
// raised to the severity of its worst symptom.
func fold(v *view.View, findings []*rules.Finding) []*cause {
	causes := make([]*cause, len(findings))
	for i, f := range findings {
		causes[i] = &cause{Finding: f, order: i}
	}
	slices.SortStableFunc(causes, func(a, b *cause) int { return alarm(b) - alarm(a) })
	causes = causes[:min(len(causes), maxFindings)]

	f := newFolder(v, causes)
	for _, step := range []func(*cause) (*cause, bool){f.heldUpBy, f.stalledBy, f.sameFault, f.ledBy, f.sameQueue} {
		for _, c := range causes {
			if c.parent != nil {
				continue
			}
			if parent, waits := step(c); parent != nil {
				c.parent, c.waits = parent, waits
				parent.symptoms = append(parent.symptoms, c)
			}
		}
	}
	return slices.DeleteFunc(causes, func(c *cause) bool { return c.parent != nil || c.severity() == rules.Latent })
}

// alarm ranks warnings and criticals alike, so that the order of the rules decides between them.
func alarm(c *cause) int { return int(min(c.Severity, rules.Warning)) }

func (c *cause) severity() rules.Severity {
	worst := c.Severity
	for _, symptom := range c.symptoms {
		// A hint about the victims does not make their holder worth naming.
		if s := symptom.severity(); s >= rules.Warning {
			worst = max(worst, s)
		}
	}
	return worst
}

// A folder knows which findings name each cohort, and in what part.
type folder struct {
	*view.View
	blames, victims, stalls map[*view.Cohort][]*cause
	bySite                  map[string][]*cause
}

func newFolder(v *view.View, causes []*cause) *folder {
	index := func(part func(*cause) view.Set) map[*view.Cohort][]*cause {
		byCohort := map[*view.Cohort][]*cause{}
		for _, c := range causes {
			for _, cohort := range part(c) {
				byCohort[cohort] = append(byCohort[cohort], c)
			}
		}
		return byCohort
	}
	f := &folder{
		View:    v,
		blames:  index(func(c *cause) view.Set { return c.Cause }),
		victims: index(func(c *cause) view.Set { return c.Victims }),
		stalls:  index(func(c *cause) view.Set { return c.Stalled }),
		bySite:  map[string][]*cause{},
	}
	for _, c := range causes {
		f.bySite[f.siteOf(c)] = append(f.bySite[f.siteOf(c)], c)
	}
	return f
}

func (f *folder) siteOf(c *cause) string { return cmp.Or(c.Subject, f.Enclosing(c.Site)) }

// covering returns the first finding that names most of the tasks in set, passes the test, and is
// not itself a symptom of c.
func (f *folder) covering(c *cause, set view.Set, test func(*cause) bool, indexes ...map[*view.Cohort][]*cause) *cause {
	for _, index := range indexes {
		covered := map[*cause]int{}
		half := set.Count() / 2
		for _, cohort := range set {
			for _, other := range index[cohort] {
				if covered[other] += cohort.Count; covered[other] > half && other.root() != c && test(other) {
					return other
				}
			}
		}
	}
	return nil
}

// heldUpBy finds the fault for which c's own culprits are waiting.
func (f *folder) heldUpBy(c *cause) (*cause, bool) {
	return f.covering(c, c.Cause, c.explainedBy, f.victims), true
}

// stalledBy finds a fault that may hold up c's culprits too. It is the weaker link, and so comes
// after all others: a full pool stalls even the workers that the rest of it waits for.
func (f *folder) stalledBy(c *cause) (*cause, bool) {
	return f.covering(c, c.Cause, func(other *cause) bool { return alarm(other) >= alarm(c) && c.explainedBy(other) }, f.stalls), false
}

func (c *cause) explainedBy(other *cause) bool {
	// A queue with no visible holder blames its own waiters, and so explains only their piling up.
	selfBlamed := len(c.Cause) > 0 && slices.Contains(other.Cause, c.Cause[0])
	if selfBlamed && (other.order > c.order || alarm(other) < alarm(c) && c.Kind != rules.Leak) {
		return false
	}
	if !c.Firm {
		return true
	}
	return other.Kind == rules.Deadlock && c.Kind != rules.Crash && other.order < c.order && (other.Proved || c.Kind != rules.Pinning)
}

// sameFault finds a better name for the same tasks or the same function.
func (f *folder) sameFault(c *cause) (*cause, bool) {
	better := func(other *cause) bool {
		return c.Kind != rules.Crash && (alarm(other) > alarm(c) || alarm(other) == alarm(c) && other.order < c.order)
	}
	if parent := f.covering(c, c.Cause, better, f.blames); parent != nil {
		return parent, false
	}
	for _, other := range f.bySite[f.siteOf(c)] {
		if other.root() != c && better(other) {
			return other, false
		}
	}
	return nil, false
}

// ledBy finds the fault of the tasks that c's tasks only serve or wait for.
func (f *folder) ledBy(c *cause) (*cause, bool) {
	if c.Kind != rules.Leak || len(c.Cause) == 0 {
		return nil, false
	}
	const maxNesting = 16
	leader := c.Cause[0]
	for range maxNesting {
		if leader = f.Leader(leader); leader == nil {
			break
		}
		anything := func(other *cause) bool { return other.Severity > rules.Latent || leader.Wait.IsLock() }
		if parent := f.covering(c, view.Set{leader}, anything, f.blames, f.victims); parent != nil {
			return parent, !c.Cause[0].Idle && c.Cause[0].WaitsOn(graph.WaitJoin, graph.WaitFuture, graph.WaitReceive)
		}
	}
	return nil, false
}

// sameQueue finds a surer account of why c's waiters wait.
func (f *folder) sameQueue(c *cause) (*cause, bool) {
	if len(c.Cause) == 0 {
		return f.covering(c, c.Stalled, func(other *cause) bool {
			return alarm(other) >= alarm(c) && (!c.Firm || other.Kind == rules.Deadlock)
		}, f.victims), false
	}
	if c.Firm {
		return nil, false
	}
	sure := func(other *cause) bool { return other.Firm && alarm(other) >= alarm(c) }
	if parent := f.covering(c, c.Victims, sure, f.victims, f.blames); parent != nil {
		return parent, false
	}
	return f.covering(c, c.Victims, func(other *cause) bool { return sure(other) && len(other.Cause) == 0 }, f.stalls), false
}

// chain lengthens a cause's chain by that of the largest symptom that waits for it.
func (c *cause) chain() []string {
	var longest *cause
	for _, symptom := range c.symptoms {
		if symptom.waits && symptom.Severity > rules.Latent && len(symptom.Chain) > 0 && (longest == nil || reach(symptom) > reach(longest)) {
			longest = symptom
		}
	}
	if longest == nil || len(c.Chain) == 0 {
		return c.Chain
	}
	before := longest.chain()
	switch {
	case c.Kind == rules.Leak || len(c.Chain) == 1:
		return slices.Concat(before, c.Chain)
	case len(before) == 1 || longest.Kind == rules.Leak:
		return c.Chain
	}
	// The symptom's last link and the cause's first are the same tasks.
	return slices.Concat(before[:len(before)-1], c.Chain[1:])
}

func reach(c *cause) int {
	if c.Kind == rules.Leak {
		return 0
	}
	return c.Tasks
}
