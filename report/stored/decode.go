// Package stored opens and checks reports that were saved as JSON, by this release or an earlier one.
package stored

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"taskdump/report"
	"taskdump/report/internal/findingid"
)

// Decode reads a report from its JSON form, as this release or any earlier one wrote it.
func Decode(r io.Reader) (*report.Report, error) {
	var saved report.Report
	// PowerShell's > saves UTF-16, and some editors add a byte order mark.
	err := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop))).Decode(&saved)
	switch {
	case saved.Schema > report.Schema:
		return nil, fmt.Errorf("the report has schema %d, from a newer taskdump; this one reads up to %d", saved.Schema, report.Schema)
	case err != nil:
		return nil, fmt.Errorf("it is not a report from --format json: %w", err)
	case saved.Schema < 1 || saved.Findings == nil || saved.Processes == nil:
		return nil, errors.New("it is not a report from analyze --format json: it lacks schema, processes or findings")
	}
	Upgrade(&saved)
	return &saved, nil
}

// Upgrade gives the findings of a stored report the ids that their faults have now, and reports
// whether any changed. It leaves a report of this release as it is.
func Upgrade(r *report.Report) (changed bool) {
	if r.IDVersion >= report.IDVersion {
		return false
	}
	var details []*report.Detail
	for i := range r.Processes {
		details = append(details, r.Processes[i].Detail)
	}
	r.IDVersion, r.Upgraded = report.IDVersion, true
	return findingid.Upgrade([][]report.Finding{r.Findings}, details, r.Redacted)
}
