package store

import (
	"context"
	"encoding/json"
	"time"

	"taskdump/internal/checksum"
	"taskdump/report"
)

// Tags say where an upload comes from. Any may be empty.
type Tags struct {
	Service  string `json:"service"`
	Incident string `json:"incident"`
	Release  string `json:"release"`
}

// An Entry is what a list shows of a report.
type Entry struct {
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	Tags
	Summary

	seq     int64
	damaged bool // its summary is not to be believed; see [Store.repairSummary]
}

// A Summary is the top of a report.
type Summary struct {
	Name         string    `json:"name"`    // of the first process
	Runtime      string    `json:"runtime"` // likewise
	Processes    int       `json:"processes"`
	Tasks        int       `json:"tasks"`
	Incomplete   bool      `json:"incomplete"` // an input could not be read whole
	FindingCount int       `json:"finding_count"`
	Findings     []Finding `json:"findings"` // the first few, root cause first
}

// A Finding is the headline of a [report.Finding].
type Finding struct {
	ID       string          `json:"id"`
	Kind     report.Kind     `json:"kind"`
	Severity report.Severity `json:"severity"`
	Title    string          `json:"title"`
	Tasks    int             `json:"tasks"`
	Site     report.Frame    `json:"site"`
}

const topFindings = 5

func summarize(r *report.Report) Summary {
	summary := Summary{Processes: len(r.Processes), FindingCount: len(r.Findings), Findings: []Finding{}}
	if len(r.Processes) > 0 {
		summary.Name, summary.Runtime = r.Processes[0].Name, r.Processes[0].Runtime
	}
	for i := range r.Processes {
		summary.Tasks += r.Processes[i].Tasks
	}
	for _, input := range r.Inputs {
		summary.Incomplete = summary.Incomplete || input.Damaged()
	}
	for i := range min(len(r.Findings), topFindings) {
		f := &r.Findings[i]
		summary.Findings = append(summary.Findings, Finding{f.ID, f.Kind, f.Severity, f.Title, f.Tasks, f.Site})
	}
	return summary
}

// sealed returns the summary as it is stored.
func (s Summary) sealed() (string, error) {
	text, err := json.Marshal(s)
	return string(checksum.Seal(text)), err
}

const entryColumns = "r.seq, r.id, r.created, r.service, r.incident, r.release, r.summary"

func scanEntry(row scanner) (Entry, error) {
	var (
		e       Entry
		created int64
		summary []byte
	)
	if err := row.Scan(&e.seq, &e.ID, &created, &e.Service, &e.Incident, &e.Release, &summary); err != nil {
		return Entry{}, notFound(err)
	}
	e.Created = timeOf(created)
	e.damaged = checksum.Verify(summary) != nil || json.Unmarshal(summary, &e.Summary) != nil
	return e, nil //nolint:nilerr // The row is of use without its summary.
}

// repairSummary takes a damaged summary from the report itself, so that one bad row does not fail a whole list.
func (s *Store) repairSummary(ctx context.Context, e *Entry) error {
	if !e.damaged {
		return nil
	}
	r, err := s.Brief(ctx, e.ID)
	if err == nil {
		e.Summary, e.damaged = summarize(r), false
	}
	return err
}

func timeOf(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }
