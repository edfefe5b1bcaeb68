package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"taskdump/report/rules"
)

// A History is what has become of each warning or critical fault, in each service that has had it.
type History struct {
	Faults []Fault `json:"faults"` // in the order of [Changes], and then the gravest first
}

// A Change is how a fault stands now.
type Change string

// The changes.
const (
	New         Change = "new"         // the latest dumps are the first to have it, or it is back
	Worse       Change = "worse"       // it is more severe, or has more tasks or a greater share of the instances
	Steady      Change = "steady"      // it is still there, and no worse
	Unconfirmed Change = "unconfirmed" // the latest dumps do not have it, and do not show it to be fixed
	Fixed       Change = "fixed"       // later dumps that would have shown it do not
)

// Changes returns them all, the most pressing first.
func Changes() []Change { return []Change{New, Worse, Steady, Unconfirmed, Fixed} }

// Compare orders changes as [Changes] does.
func (c Change) Compare(other Change) int {
	return slices.Index(Changes(), c) - slices.Index(Changes(), other)
}

// A Fault is the past of one finding in one service. It is described as it was last seen.
type Fault struct {
	ID       string         `json:"id"`
	Service  string         `json:"service"`
	Change   Change         `json:"change"`
	Kind     rules.Kind     `json:"kind"`
	Severity rules.Severity `json:"severity"`
	Title    string         `json:"title"`
	Site     Frame          `json:"site"`
	Report   string         `json:"report,omitempty"`   // on a server, the id of the last one with it
	OverDays bool           `json:"over_days,omitzero"` // it is a [SlowLeak]

	FirstSeen    time.Time `json:"first_seen,omitzero"`
	LastSeen     time.Time `json:"last_seen,omitzero"`
	FirstRelease string    `json:"first_release,omitempty"`
	MayBeOlder   bool      `json:"may_be_older,omitzero"` // no earlier dump shows the service without it
	Back         bool      `json:"back,omitzero"`         // it had gone in between

	Before *Count  `json:"before,omitempty"` // what Now is compared with; nil if it is seen for the first time
	Now    Count   `json:"now"`              // among the service's live instances
	Days   []Count `json:"days"`             // the last days on which the service was dumped

	Fix   *Fix   `json:"fix,omitempty"`   // if it is Fixed
	Doubt *Doubt `json:"doubt,omitempty"` // if it is Unconfirmed
}

// A Count is the size of a fault on one day.
type Count struct {
	Day       string `json:"day,omitempty"` // a UTC date; empty if the dumps do not say
	Instances int    `json:"instances"`     // that had it
	Of        int    `json:"of"`            // the service's instances that were dumped
	Tasks     int    `json:"tasks"`         // the mean of those that had it

	Severity  rules.Severity `json:"severity,omitzero"`
	Unchecked bool           `json:"unchecked,omitzero"` // none had it, but none could have shown it
}

// A Fix is the evidence that a fault is fixed.
type Fix struct {
	Since     time.Time `json:"since"`             // the first dump that shows it
	Release   string    `json:"release,omitempty"` // of that dump, unless the fault was seen in it too
	Instances int       `json:"instances"`         // that show it
}

// A Section is the faults with one change.
type Section struct {
	Change Change
	Faults []Fault
}

// Sections returns those that are not empty.
func (h *History) Sections() []Section {
	var sections []Section
	for _, f := range h.Faults {
		if len(sections) == 0 || sections[len(sections)-1].Change != f.Change {
			sections = append(sections, Section{Change: f.Change})
		}
		last := &sections[len(sections)-1]
		last.Faults = append(last.Faults, f)
	}
	return sections
}

// Days returns the dates that any fault lists, the oldest first.
func (h *History) Days() []string {
	days := map[string]bool{}
	for i := range h.Faults {
		for _, c := range h.Faults[i].Days {
			days[c.Day] = true
		}
	}
	return slices.Sorted(maps.Keys(days))
}

// HasPast reports whether there was anything to compare with. Without that, every fault is new.
func (h *History) HasPast() bool {
	return h != nil && slices.ContainsFunc(h.Faults, func(f Fault) bool { return f.Change != New || !f.MayBeOlder || len(f.Days) > 1 })
}

// Of returns the past of one finding in each of its services, the most pressing first. h may be nil.
func (h *History) Of(id string) []Fault {
	if h == nil {
		return nil
	}
	var found []Fault
	for i := range h.Faults {
		if h.Faults[i].ID == id {
			found = append(found, h.Faults[i])
		}
	}
	return found
}

func compareFaults(a, b Fault) int {
	return cmp.Or(
		a.Change.Compare(b.Change), cmp.Compare(b.Severity, a.Severity), b.LastSeen.Truncate(dayLength).Compare(a.LastSeen.Truncate(dayLength)),
		cmp.Compare(b.Now.Instances*b.Now.Tasks, a.Now.Instances*a.Now.Tasks), strings.Compare(a.Service, b.Service), strings.Compare(a.ID, b.ID),
	)
}
