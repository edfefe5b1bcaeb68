package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"taskdump/report/history"
)

// Decode reads a report from its JSON form, as this release or any earlier one wrote it.
func Decode(r io.Reader) (*Report, error) {
	var report Report
	// PowerShell's > saves UTF-16, and some editors add a byte order mark.
	err := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop))).Decode(&report)
	switch {
	case report.Schema > Schema:
		return nil, fmt.Errorf("the report has schema %d, from a newer taskdump; this one reads up to %d", report.Schema, Schema)
	case err != nil:
		return nil, fmt.Errorf("it is not a report from --format json: %w", err)
	case report.Schema < 1 || report.Findings == nil || report.Processes == nil:
		return nil, errors.New("it is not a report from analyze --format json: it lacks schema, processes or findings")
	}
	report.Upgrade()
	return &report, nil
}

// A Gone is a finding of the baseline that was not found again.
type Gone struct {
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	Title string `json:"title"`
	Site  Frame  `json:"site"`

	Doubt *history.Doubt `json:"doubt,omitempty"` // why it is unconfirmed
}

// ApplyBaseline marks the findings that baseline has too as Known, and lists its others as Gone, or as
// Unconfirmed if r's dumps are cut, could not show them, or are of a fresh or idle process. A finding
// that is more severe than it was is not known: what was accepted was the milder fault.
func (r *Report) ApplyBaseline(baseline *Report) {
	later := sync.OnceValue(r.Observations)
	r.applyBaseline(baseline, func(f *Finding) *history.Doubt { return r.doubtOf(f, baseline, later()) })
}

func (r *Report) applyBaseline(baseline *Report, doubtOf func(*Finding) *history.Doubt) {
	before := map[string]Severity{}
	for i := range baseline.Findings {
		f := &baseline.Findings[i]
		f.ID = baseline.idIn(r, f)
		before[f.ID] = f.Severity
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Known = before[f.ID] >= f.Severity
		delete(before, f.ID)
	}
	r.HasBaseline, r.Gone, r.Unconfirmed = true, nil, nil
	for i := range baseline.Findings {
		if f := &baseline.Findings[i]; before[f.ID] >= Warning {
			gone := Gone{f.ID, f.Kind, f.Title, f.Site, doubtOf(f)}
			if r.Redacted {
				gone = gone.redacted(baseline)
			}
			if gone.Doubt != nil {
				r.Unconfirmed = append(r.Unconfirmed, gone)
			} else {
				r.Gone = append(r.Gone, gone)
			}
		}
	}
}

// doubtOf returns why a finding of the baseline, which r lacks, may still be there. It is gone if one of r's
// processes would have had it, and none keeps its tasks. Of a fleet, only those of its own services count.
func (r *Report) doubtOf(f *Finding, baseline *Report, later []history.Observation) *history.Doubt {
	had := &Process{}
	if at := slices.IndexFunc(baseline.Processes, func(p Process) bool { return len(f.Instances) > 0 && p.Name == f.Instances[0].Process }); at >= 0 {
		had = &baseline.Processes[at]
	}
	worst := *f
	if len(f.Instances) > 0 {
		worst.Tasks = f.Instances[0].Tasks
	}
	then := had.observe([]Finding{worst})
	if r.mayHaveLost(f) {
		return then.Sightings[0].Doubt(&then, &history.Observation{Cut: true})
	}
	// The user has chosen what to compare, so another program counts unless the same one is there too.
	hasSame := slices.ContainsFunc(later, func(o history.Observation) bool { return o.SameProgram(&then) })
	var weightiest *history.Doubt
	cleared := false
	for i := range later {
		o := later[i]
		inService := func(s Service) bool { return strings.HasPrefix(o.Instance, s.Name) }
		if r.Fleet != nil && len(f.Services) > 0 && !slices.ContainsFunc(f.Services, inService) || hasSame && !o.SameProgram(&then) {
			continue
		}
		o.Cut = false // Damage that could matter has been weighed.
		if doubt := then.Sightings[0].Doubt(&then, &o); doubt == nil {
			cleared = true
		} else if weightiest == nil || doubt.Reason.Outweighs(weightiest.Reason) {
			weightiest = doubt
		}
	}
	switch {
	case cleared && (weightiest == nil || weightiest.Reason != history.Remains):
		return nil
	case weightiest == nil:
		return &history.Doubt{Reason: history.Missing, Text: "no later dump is of its service"}
	}
	return weightiest
}
