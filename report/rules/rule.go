// Package rules holds the diagnosis: one file a rule, each written once against the graph for every
// runtime that it applies to. A rule does no I/O and reads no clock. It reports what it sees and
// whom that holds up; putting causes above their symptoms is left to the ranking in package report.
package rules

import (
	"embed"

	"taskdump/graph"
	"taskdump/report/internal/view"
)

// A Rule is one check.
type Rule struct {
	Name    string
	Kind    Kind   // the kind of fault that it mostly finds
	Summary string // what it finds, in a few words

	// Needs is the evidence of which the rule needs some. Without it the rule does not run, and
	// the report says so wherever that evidence could have been captured.
	Needs graph.Evidence
	Run   func(*Pass)
}

// All returns every rule. When two find the same tasks at fault, the earlier one names the fault.
func All() []*Rule {
	return []*Rule{
		crash,
		lockCycle,
		pinnedCarriers,
		pinnedTime,
		selfWaitingPool,
		blockedEventLoop,
		ignoredCancellation,
		neverWakes,
		lockQueue,
		resourceQueue,
		sharedCall,
		runQueue,
		heldThreads,
		fullPool,
		lockDelay,
		schedulerDelay,
		unsharedClient,
		abandoned,
		pileUp,
		neverEnds,
		fleetOutlier,
	}
}

//go:embed doc
var docs embed.FS

// Doc returns, in Markdown, what the rule looks for and the remedy.
func (r *Rule) Doc() string {
	doc, _ := docs.ReadFile("doc/" + r.Name + ".md") // A test shows that every rule has one.
	return string(doc)
}

// A Pass is one run of the rules over one process.
type Pass struct {
	*view.View
	inFleet bool // the process may have siblings

	rule         *Rule
	findings     []*Finding
	suppositions []Supposition
}

// Run applies every rule to a process, and returns the findings in the order of their rules, those
// that depend on its siblings, and the checks that the evidence did not allow.
func Run(process *view.View, inFleet bool) ([]*Finding, []Supposition, []Gap) {
	p := &Pass{View: process, inFleet: inFleet}
	evidence := process.Evidence()
	for _, p.rule = range All() {
		if p.rule.Needs == 0 || evidence.Has(p.rule.Needs) {
			p.rule.Run(p)
		}
	}
	return p.findings, p.suppositions, p.gaps()
}

// Report adds a finding. What it leaves out is taken from the rule and from the finding's cause.
func (p *Pass) Report(f Finding) { p.findings = append(p.findings, p.complete(f)) }

func (p *Pass) complete(f Finding) *Finding {
	f.Rule = p.rule.Name
	if f.Kind == "" {
		f.Kind = p.rule.Kind
	}
	if len(f.Cause) > 0 {
		lead := f.Cause[0]
		if f.Stack == nil {
			f.Stack, f.Starter = lead.Stack, p.starter(lead)
		}
		if f.Doing == "" {
			f.Doing = doing(lead)
		}
	}
	if f.Site == 0 && f.Stack != nil {
		f.Site = f.Stack.Site
	}
	if f.Tasks == 0 {
		f.Tasks = view.Union(f.Cause, f.Victims).Count()
	}
	return &f
}

// starter prefers the application frame of an ancestor to a go statement inside a library.
func (p *Pass) starter(c *view.Cohort) graph.FrameID {
	if origin := p.Stack(c.Origin); p.isGo() && origin.InApp && !p.IsApplication(c.Starter) {
		return origin.Site
	}
	return c.Starter
}

func (p *Pass) isGo() bool { return p.Runtime.Family == graph.Go }
