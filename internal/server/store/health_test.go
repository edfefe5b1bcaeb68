package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	st "taskdump/internal/server/servertest"
	"taskdump/report"
)

// damaged returns the folder of a closed store with one report, after spoil has had its file.
func damaged(t *testing.T, spoil func(file []byte, record *Record)) (dir, id string) {
	dir = t.TempDir()
	s, record := open(t, dir), st.Must(NewRecord(st.Analyze(t, report.Options{Detail: true}, st.Fixture("go-leak-series"))))
	record.Tags.Service = "quotes-eu"
	id = add(t, s, record, noon)
	st.Must(0, errors.Join(s.Health(t.Context()), s.Close()))
	file := st.Must(os.ReadFile(filepath.Join(dir, FileName)))
	spoil(file, record)
	return st.Must(dir, os.WriteFile(filepath.Join(dir, FileName), file, 0o600)), id
}

func flipAfter(file, mark []byte) { file[bytes.Index(file, mark)+len(mark)] ^= 1 }

// verdict waits for a check, which on a busy machine may outlast one call.
func verdict(t *testing.T, s *Store) error {
	if running := s.checker.startIfDue(s.check); running != nil {
		<-running
	}
	return s.Health(t.Context())
}

func TestHealthFindsDamageThatNobodyHasMet(t *testing.T) {
	const pageSize = 4096
	for name, spoil := range map[string]func([]byte, *Record){
		"a page":    func(file []byte, _ *Record) { clear(file[3*pageSize : 4*pageSize]) },
		"a tag":     func(file []byte, _ *Record) { flipAfter(file, []byte("quotes-")) },
		"a summary": func(file []byte, _ *Record) { flipAfter(file, []byte(`"tasks":2`)) },
		"a report":  func(file []byte, r *Record) { flipAfter(file, r.report[100:116]) },
		"a detail":  func(file []byte, r *Record) { flipAfter(file, r.detail[100:116]) },
	} {
		dir, _ := damaged(t, spoil)
		if err := verdict(t, open(t, dir)); !errors.Is(err, ErrDamaged) {
			t.Errorf("with damage to %s, the health is %v", name, err)
		}
	}
	if err := verdict(t, open(t, sample(t))); err != nil {
		t.Errorf("the stored sample: %v", err)
	}
}

func TestDamageThatARequestMeetsCountsUntilItIsDeleted(t *testing.T) {
	dir, id := damaged(t, func(file []byte, r *Record) { flipAfter(file, r.detail[100:116]) })
	s := open(t, dir)
	s.checker.due = time.Now().Add(time.Hour)
	if _, err := s.Detailed(t.Context(), id); !errors.Is(err, ErrDamaged) || !errors.Is(s.Health(t.Context()), ErrDamaged) {
		t.Errorf("opening it gives %v, and the health is %v", err, s.Health(t.Context()))
	}
	st.Must(0, s.Delete(t.Context(), id))
	if err := verdict(t, s); err != nil {
		t.Errorf("once it is deleted, the health is %v", err)
	}
}

func TestADamagedSummaryIsMadeAgainFromItsReport(t *testing.T) {
	var want int
	dir, id := damaged(t, func(file []byte, r *Record) {
		want = r.summary.Tasks
		flipAfter(file, []byte(`"tasks":2`))
	})
	s := open(t, dir)
	listed, entry := st.Must(s.List(t.Context(), Query{Limit: 1})).Entries[0], st.Must(s.Entry(t.Context(), id))
	if listed.Tasks != want || entry.Tasks != want {
		t.Errorf("it has %d tasks in the list and %d alone, want %d", listed.Tasks, entry.Tasks, want)
	}
}
