package report

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"taskdump/report/internal/fault"
	"taskdump/report/rules"
)

// identify gives each fault an id. A fault is known by the function to change. Lines, addresses and
// the numbering of closures change between builds, and more evidence can change the kind: a stuck
// call is a leak in one dump and a full pool in the next.
func identify(faults []*fault.Fault) []identified {
	found := make([]identified, len(faults))
	sharing := map[string][]int{}
	for i, f := range faults {
		found[i] = identified{f, faultID(f.Kind, f.Site.Enclosing, f.Subject)}
		sharing[found[i].id] = append(sharing[found[i].id], i)
	}
	// Further faults in one function, such as in two of main's closures, are told apart by their order in it.
	for _, same := range sharing {
		slices.SortStableFunc(same, func(a, b int) int { return faults[a].Site.Line - faults[b].Site.Line })
		for place, i := range same {
			found[i].id = faultID(faults[i].Kind, faults[i].Site.Enclosing, faults[i].Subject+strings.Repeat("+", place))
		}
	}
	return found
}

func faultID(kind Kind, function, subject string) string {
	// Those with a subject, crashes and pins are never taken for another kind.
	if kind != rules.Crash && kind != rules.Pinning && subject == "" {
		kind = "stall"
	}
	return hashID(kind, function, subject)
}

func hashID(kind Kind, function, subject string) string {
	sum := sha256.Sum256([]byte(string(kind) + "\x00" + function + "\x00" + subject))
	return hex.EncodeToString(sum[:4])
}
