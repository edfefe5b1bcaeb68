package render

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/fatih/color"

	"taskdump/report"
	"taskdump/report/history"
	"taskdump/report/internal/words"
)

// How much of a history text and Markdown show.
const (
	maxDays            = 7
	maxServicesOfFault = 3
)

func (t text) whatChanged() string { return "What changed: " + t.History.Summary() + "." }

// A section is a heading over findings.
type section struct {
	rank    int
	heading string
}

// sectionOf returns the zero section for all findings if there is no past to compare with.
func (t text) sectionOf(f *report.Finding) section {
	switch {
	case !t.History.HasPast():
		return section{}
	case f.Muted != "":
		return section{len(history.Changes()) + 1, "Muted"}
	case f.Severity < report.Warning:
		return section{len(history.Changes()), "Worth a look"}
	}
	return section{slices.Index(history.Changes(), f.Change), changeHeading(f.Change)}
}

func changeHeading(c history.Change) string { return c.Heading() + ": " + c.Meaning() }

// withHeadings yields each finding with the heading of its section, if it is the first in that.
func (t text) withHeadings(findings []*report.Finding) iter.Seq2[string, *report.Finding] {
	return func(yield func(string, *report.Finding) bool) {
		last := ""
		for _, f := range findings {
			heading := t.sectionOf(f).heading
			if heading == last {
				heading = ""
			} else {
				last = heading
			}
			if !yield(heading, f) {
				return
			}
		}
	}
}

// changes says what has become of a finding in each service where it is not fixed.
func (t text) changes(f *report.Finding) (facts []fact) {
	faults := slices.DeleteFunc(t.History.Of(f.ID), func(f history.Fault) bool { return f.Change == history.Fixed })
	for _, fault := range faults[:t.first(len(faults), maxServicesOfFault)] {
		service := ""
		if len(f.Services) > 1 {
			service = "in " + fault.Service + ": "
		}
		if !t.History.HasPast() {
			if fault.FirstRelease != "" {
				facts = append(facts, fact{"since", service + fault.Since()})
			}
			continue
		}
		facts = append(facts, fact{"change", service + strings.ToLower(fault.Change.Heading()) + ": " + joinClauses(fault.Figures(), fault.Outcome())})
		if len(fault.Days) > 1 {
			facts = append(facts, fact{"by day", fault.ByDay(t.first(len(fault.Days), maxDays))})
		}
		facts = append(facts, fact{"since", fault.Since()})
	}
	if more := len(faults) - t.first(len(faults), maxServicesOfFault); more > 0 && t.History.HasPast() {
		facts = append(facts, fact{"change", "in " + words.Count(more, "more service") + " too (--all)"})
	}
	return facts
}

func joinClauses(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" }), "; ")
}

// affected returns the instances to name for a finding, how many have it, and of how many. In a fleet
// those are the live instances of its own services, or if none has it now, the ones that had it.
func (t text) affected(f *report.Finding) (instances []report.Instance, count int, of string) {
	if t.Fleet == nil {
		return f.Instances, len(f.Instances), words.Count(len(t.Processes), "process")
	}
	instances = slices.DeleteFunc(slices.Clone(f.Instances), func(i report.Instance) bool { return i.Past })
	live, ever, own := 0, 0, t.servicesOf(f)
	for _, service := range t.Fleet.Services {
		if slices.ContainsFunc(own, func(s report.Service) bool { return s.Name == service.Name }) {
			live, ever = live+service.Live, ever+service.Instances
		}
	}
	if len(instances) == 0 || live == 0 {
		return f.Instances, max(f.InstanceCount, len(f.Instances)), words.Count(cmp.Or(ever, t.Fleet.Instances), "instance") + " ever dumped"
	}
	// Those that are past come last, so a list without any may have been cut short.
	if count = len(instances); count == len(f.Instances) {
		count = f.InstanceCount
		if faults := t.History.Of(f.ID); len(faults) > 0 {
			count = 0
			for _, fault := range faults {
				count += fault.Now.Instances
			}
		}
	}
	if t.History.HasPast() || live < ever {
		return instances, count, words.Count(live, "live instance")
	}
	return instances, count, words.Count(live, "instance")
}

// servicesOf leaves out those in which the finding is fixed.
func (t text) servicesOf(f *report.Finding) []report.Service {
	faults := t.History.Of(f.ID)
	return slices.DeleteFunc(slices.Clone(f.Services), func(s report.Service) bool {
		return slices.ContainsFunc(faults, func(fault history.Fault) bool { return fault.Service == s.Name && fault.Change == history.Fixed })
	})
}

func (t text) fixed() []history.Fault {
	if t.History == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.History.Faults), func(f history.Fault) bool { return f.Change != history.Fixed })
}

func describeFixed(f *history.Fault) string {
	size := ""
	if f.Before != nil && f.Before.Tasks > 0 {
		size = words.Number(f.Before.Tasks) + " → 0"
	}
	return joinDots(f.Where(), size, f.Outcome())
}

func (t text) fixedLines(fixed []history.Fault) {
	if len(fixed) == 0 {
		return
	}
	t.line(changeHeading(history.Fixed), color.Bold, color.Underline)
	t.gap()
	for i := range fixed {
		t.headline("FIXED", color.FgGreen, string(fixed[i].Kind), joinDots(describeFixed(&fixed[i]), "id "+fixed[i].ID))
	}
	t.gap()
}
