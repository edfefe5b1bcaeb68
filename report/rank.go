package report

import (
	"cmp"
	"slices"
	"strings"

	"taskdump/report/rules"
)

// A sighting is a finding in one process.
type sighting struct {
	Finding
	siblings int // the processes that run the same program, this one included
}

// rank makes one finding of each fault, whichever processes have it, and puts the gravest first.
func rank(byProcess [][]sighting) []Finding {
	all := slices.Concat(byProcess...)
	slices.SortStableFunc(all, func(a, b sighting) int { return compare(&a.Finding, &b.Finding) })
	var merged []sighting
	place := map[string]int{}
	for _, s := range all {
		i, seen := place[s.ID]
		switch {
		case !seen:
			place[s.ID] = len(merged)
			merged = append(merged, s)
		case s.Severity >= Warning || merged[i].Severity < Warning:
			// An instance that only hints at the fault is not counted among those that have it.
			merged[i].Tasks += s.Tasks
			merged[i].Instances = append(merged[i].Instances, s.Instances...)
		}
	}
	findings := make([]Finding, len(merged))
	for i, s := range merged {
		findings[i] = s.Finding
		findings[i].Outlier = s.siblings > 1 && 2*len(s.Instances) <= s.siblings
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return compare(&a, &b) })
	return findings
}

func compare(a, b *Finding) int {
	return cmp.Or(
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(urgency(b.Kind), urgency(a.Kind)),
		cmp.Compare(b.Tasks, a.Tasks),
		strings.Compare(a.Site.Function, b.Site.Function),
	)
}

// urgency puts a dead process above stopped work, that above slow work, and that above a leak,
// which is more often the symptom of one of the others than its cause.
func urgency(kind Kind) int {
	switch kind {
	case rules.Crash:
		return 4
	case rules.Deadlock:
		return 3
	case rules.Pinning, rules.Blocking:
		return 2
	case rules.Leak:
		return 0
	}
	return 1
}
