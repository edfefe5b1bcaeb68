package rules

import (
	"fmt"

	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

// A Supposition is a finding that stands only if the process's siblings bear it out. Rules see one
// process at a time, so they leave the comparison to whoever has seen all of them.
type Supposition struct {
	If       Comparison
	Finding  *Finding
	Replaces *Finding // nil if it is one more finding
}

// A Comparison is a claim about how a count of tasks stands to the same count in the siblings.
type Comparison struct {
	Claim Claim `json:"claim"`
	view.Tally
	Connections []view.Tally `json:"connections,omitempty"` // the process's readers of connections
}

// A Claim is one way for a count to compare with the siblings' median.
type Claim string

// The claims.
const (
	Usual   Claim = "usual"   // the same
	Extreme Claim = "extreme" // far more, and the siblings have some
	Unique  Claim = "unique"  // many, and the siblings have none
)

// leastSiblings is the fewest instances that have a median worth the name.
const leastSiblings = 3

// Holds reports whether the siblings bear the claim out.
func (c *Comparison) Holds(siblings view.Siblings) bool {
	if siblings.Instances() < leastSiblings {
		return false
	}
	typical := siblings.Typical(c.Place)
	if c.Claim == Usual {
		return typical == c.Tasks
	}
	return (typical == 0) == (c.Claim == Unique) && c.standsOut(typical, siblings)
}

// PendingEvidence stands in a supposed finding's Why until [Comparison.Evidence] can be given.
const PendingEvidence = "its siblings have far fewer"

// Evidence says what the siblings show.
func (c *Comparison) Evidence(siblings view.Siblings) string {
	return fmt.Sprintf("the median of %s instances is %s", words.Number(siblings.Instances()), words.Number(siblings.Typical(c.Place)))
}

// suppose adds a finding that stands if the comparison holds.
func (p *Pass) suppose(comparison Comparison, f Finding) {
	p.suppositions = append(p.suppositions, Supposition{If: comparison, Finding: p.complete(f)})
}

// excuseIfUsual makes a hint of the last finding if the siblings have just as many tasks where c is.
func (p *Pass) excuseIfUsual(c *view.Cohort) {
	last := p.findings[len(p.findings)-1]
	hint := *last
	hint.Severity = Info
	p.suppositions = append(p.suppositions, Supposition{Comparison{Claim: Usual, Tally: p.Tally(view.Set{c})}, &hint, last})
}
