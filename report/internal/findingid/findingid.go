// Package findingid gives a fault the id that it keeps across dumps, processes and builds, and converts
// the ids that earlier releases stored.
package findingid

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"taskdump/report/internal/fault"
	"taskdump/report/redact"
	"taskdump/report/rules"
)

// Assign gives each fault an id. A fault is known by the function to change. Lines, addresses and
// the numbering of closures change between builds, and more evidence can change the kind: a stuck
// call is a leak in one dump and a full pool in the next.
func Assign(faults []*fault.Fault, redacts bool) []fault.Identified {
	subjectOf := func(f *fault.Fault) string {
		if redacts && f.Subject != "" && (f.Executors != nil || f.Lifetime != nil) {
			return HiddenSubject
		}
		return f.Subject
	}
	found := make([]fault.Identified, len(faults))
	sharing := map[string][]int{}
	for i, f := range faults {
		id := Of(f.Kind, f.Site.Enclosing, subjectOf(f))
		sharing[id] = append(sharing[id], i)
	}
	// Further faults in one function, such as in two of main's closures, are told apart by their order in it.
	for _, same := range sharing {
		slices.SortStableFunc(same, func(a, b int) int { return faults[a].Site.Line - faults[b].Site.Line })
		for place, i := range same {
			f := faults[i]
			found[i] = fault.Identified{Fault: f, ID: Of(f.Kind, f.Site.Enclosing, subjectOf(f)+strings.Repeat("+", place))}
		}
	}
	return found
}

// HiddenSubject takes the place of threads' names in a redacted report, where a hash of them would confirm a guess.
const HiddenSubject = "threads"

// Of returns the id of a fault in a function. Most have no subject.
func Of(kind rules.Kind, function, subject string) string {
	// Those with a subject, crashes and pins are never taken for another kind.
	if kind != rules.Crash && kind != rules.Pinning && subject == "" {
		kind = "stall"
	}
	if strings.HasPrefix(function, "_/") { // Go names a package outside any module by its folder.
		function = redact.WithoutHome(function)
	}
	return Hash(kind, function, subject)
}

// Hash makes an id of exactly these parts.
func Hash(kind rules.Kind, function, subject string) string {
	sum := sha256.Sum256([]byte(string(kind) + "\x00" + function + "\x00" + subject))
	return hex.EncodeToString(sum[:4])
}
