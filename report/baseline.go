package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
}

// ApplyBaseline marks the findings that baseline has too as Known, and lists its others as Gone, or as
// Unconfirmed if a damaged input may hide them. A finding that is more severe than it was is not known:
// what was accepted was the milder fault.
func (r *Report) ApplyBaseline(baseline *Report) {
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
			gone := Gone{f.ID, f.Kind, f.Title, f.Site}
			if r.Redacted {
				gone = gone.redacted(baseline)
			}
			if r.mayHaveLost(f) {
				r.Unconfirmed = append(r.Unconfirmed, gone)
			} else {
				r.Gone = append(r.Gone, gone)
			}
		}
	}
}
