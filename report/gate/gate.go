// Package gate decides which findings fail a build. It is the flag --fail-on.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"taskdump/report"
	"taskdump/report/rules"
)

// DamagedInput is the condition that an input could not be read whole.
const DamagedInput = "damaged-input"

// A Gate is a list of conditions, any of which fails a build: a severity, which a finding must reach;
// a kind or a rule, at any severity; or [DamagedInput]. The empty gate fails nothing.
type Gate []string

// Parse reads conditions that are parted by commas.
func Parse(list string) (Gate, error) {
	var g Gate
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); !slices.Contains(Conditions(), name) {
			return nil, fmt.Errorf("%q is no severity (%s), kind (%s), rule (taskdump explain lists them) or %s",
				name, strings.Join(severities(), ", "), strings.Join(rules.KindNames(), ", "), DamagedInput)
		}
		g = append(g, name)
	}
	return g, nil
}

// Conditions returns every word that [Parse] takes.
func Conditions() []string {
	all := slices.Concat(severities(), rules.KindNames(), []string{DamagedInput})
	for _, rule := range rules.All() {
		if !slices.Contains(all, rule.Name) {
			all = append(all, rule.Name)
		}
	}
	return all
}

// severities are in rising order.
func severities() []string {
	return []string{report.Info.String(), report.Warning.String(), report.Critical.String()}
}

// Fails reports whether the finding fails the build. One that is [report.Finding.Excused] never does.
func (g Gate) Fails(f *report.Finding) bool {
	reached := severities()[:slices.Index(severities(), f.Severity.String())+1]
	return !f.Excused() && slices.ContainsFunc(g, func(condition string) bool {
		return condition == string(f.Kind) || condition == f.Rule || slices.Contains(reached, condition)
	})
}

// FailsOnDamage reports whether an input that was not read whole fails the build.
func (g Gate) FailsOnDamage() bool { return slices.Contains(g, DamagedInput) }

// ForbidsPins reports whether the analysis needs [report.Options.EveryPin].
func (g Gate) ForbidsPins() bool {
	return slices.Contains(g, string(rules.Pinning)) || slices.Contains(g, rules.PinnedTime.Name)
}
