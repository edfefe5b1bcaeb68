package store

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	st "taskdump/internal/server/servertest"
	"taskdump/report"
)

// sample unpacks a database of format 1, as the first release wrote it. It must never be made again.
func sample(t *testing.T) (dir string) { return unpackSample(t, "testdata/format-1.db.gz") }

func unpackSample(t *testing.T, name string) (dir string) {
	dir = t.TempDir()
	packed := st.Must(os.ReadFile(name))
	if err := os.WriteFile(filepath.Join(dir, FileName), st.Must(io.ReadAll(st.Must(gzip.NewReader(bytes.NewReader(packed))))), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFormat1OpensWhole(t *testing.T) {
	s := open(t, sample(t))
	type facts struct {
		Service, Incident, Finding string
		Tasks, Listed, Frames      int
		LastID                     uint64
		LastName                   string
	}
	var got, want []facts
	for _, entry := range st.Must(s.List(t.Context(), Query{Limit: 10})).Entries {
		r := st.Must(s.Detailed(t.Context(), entry.ID))
		detail := r.Processes[0].Detail
		last := detail.Tasks.Len() - 1
		got = append(got, facts{
			entry.Service, entry.Incident, st.Must(s.History(t.Context(), r.Findings[0].ID)).Finding.Title,
			entry.Tasks, detail.Tasks.Len(), len(detail.Frames), detail.Tasks.ID[last], detail.Tasks.Name(last),
		})
	}
	if err := json.Unmarshal(st.Must(os.ReadFile("testdata/format-1.json")), &want); err != nil || !slices.Equal(got, want) {
		t.Errorf("%v: the sample holds\n%s", err, st.Must(json.Marshal(got)))
	}
	add(t, s, made(Tags{}), noon)
}

func TestARedactedReportOfFormat1OpensWithItsStandIns(t *testing.T) {
	s := open(t, unpackSample(t, "testdata/format-1-redacted.db.gz"))
	entry := st.Must(s.List(t.Context(), Query{Limit: 1})).Entries[0]
	r := st.Must(s.Detailed(t.Context(), entry.ID))
	const name = "name-794719"
	if entry.Service != "wallet" || !r.Redacted || !strings.Contains(r.Findings[0].Why[0], name) || !slices.Contains(r.Processes[0].Detail.Tasks.Stems, name) {
		t.Errorf("the sample holds %+v", entry)
	}
}

func TestAStoredSightingAndANewOneAreOneHistory(t *testing.T) {
	for _, c := range []struct {
		sample, service, fixture string
		redact                   bool
	}{
		{"format-1", "quotes", "go-leak-series", false},
		{"format-1", "stock", "jvm21-pinned-carriers", false},
		{"format-1-redacted", "wallet", "jvm25-deadlock-jstack", true},
		{"format-2", "quotes", "go-leak-series", false},
	} {
		s := open(t, unpackSample(t, "testdata/"+c.sample+".db.gz"))
		old := st.Must(s.List(t.Context(), Query{Tags: Tags{Service: c.service}, Limit: 1})).Entries[0]
		fresh := st.Analyze(t, report.Options{Detail: true, Redact: c.redact}, st.Fixture(c.fixture))
		add(t, s, st.Must(NewRecord(fresh)), noon)

		id := fresh.Findings[0].ID
		if history := st.Must(s.History(t.Context(), id)); history.Reports != 2 || history.First.Report != old.ID {
			t.Errorf("%v: the history is %+v", c, history.Span)
		}
		stacks := st.Must(s.Detailed(t.Context(), old.ID)).Processes[0].Detail.Stacks
		if old.Findings[0].ID != id || !bytes.Contains(st.Must(s.JSON(t.Context(), old.ID)), []byte(id)) ||
			!slices.ContainsFunc(stacks, func(stack report.Stack) bool { return slices.Contains(stack.CauseOf, id) }) {
			t.Errorf("%v: the summary, the JSON or the detail lacks the id %s", c, id)
		}
		if err := verdict(t, s); err != nil {
			t.Errorf("%v: %v", c, err)
		}
	}
}

func TestMigrationNeitherStopsAtDamageNorHidesIt(t *testing.T) {
	for _, body := range []string{"report", "detail"} {
		dir := sample(t)
		db := connect(filepath.Join(dir, FileName), 1)
		st.Must(db.Exec("UPDATE bodies SET " + body + " = substr(" + body + ", 1, 200) WHERE seq = 1"))
		st.Must(0, db.Close())
		s := open(t, dir)
		newest := st.Must(s.List(t.Context(), Query{Limit: 1})).Entries[0]
		if err := verdict(t, s); !errors.Is(err, ErrDamaged) || newest.Findings[0].ID != st.Must(s.Brief(t.Context(), newest.ID)).Findings[0].ID {
			t.Errorf("with a cut %s, the health is %v and the next report has %+v", body, err, newest.Findings)
		}
	}
}

func TestMigrationIsAllOrNothing(t *testing.T) {
	s := open(t, sample(t))
	step := execute("CREATE TABLE notes (text TEXT)")
	if err := s.migrate(t.Context(), append(migrations(), step, execute("nonsense"))); err == nil || s.Health(t.Context()) != nil {
		t.Fatalf("a failing step gives %v, and then the store %v", err, s.Health(t.Context()))
	}
	if err := s.migrate(t.Context(), append(migrations(), step)); err != nil {
		t.Fatal(err)
	}
	// The store is now what an older server sees when a newer one has started beside it.
	if _, _, err := s.Add(made(Tags{}), noon); err == nil || !strings.Contains(err.Error(), "newer taskdump") {
		t.Errorf("writing to a newer format gives %v", err)
	}
}

func TestWhatIsNotOursIsRefusedUnchanged(t *testing.T) {
	for statement, want := range map[string]string{
		"PRAGMA user_version = 99":  "it has format 99, from a newer taskdump",
		"PRAGMA application_id = 7": "another program",
		"":                          "not a database",
	} {
		dir := sample(t)
		path := filepath.Join(dir, FileName)
		db := connect(path, 1)
		st.Must(db.Exec(statement))
		err := db.Close()
		if statement == "" {
			err = os.WriteFile(path, st.Deadlock(), 0o600)
		}
		before := st.Must(os.ReadFile(st.Must(path, err)))
		if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("opening gives %v, want %q", err, want)
		}
		if !bytes.Equal(before, st.Must(os.ReadFile(path))) {
			t.Errorf("%s: the file was changed", want)
		}
	}
}

func changesIn(t *testing.T, s *Store) (lines []string) {
	for _, f := range st.Must(s.Changes(t.Context(), "")).Faults {
		lines = append(lines, fmt.Sprint(f.Change, " ", f.Where(), " ", f.FirstRelease, ": ", f.Figures()))
	}
	return lines
}

func TestEveryFormatHasAHistory(t *testing.T) {
	for sample, want := range map[string][]string{
		"format-1": {
			"new Quoter.lookup (quotes) : 198 tasks on 1 of 1 instance", "unconfirmed WarehouseClient.reserve (stock) : 583 tasks on 1 of 1 instance",
			"unconfirmed AuctionRoom.watchPrice : 243 tasks on 1 of 1 instance",
		},
		"format-2": {"new Quoter.lookup (quotes) : 198 tasks on 1 of 1 instance"},
		"format-3": {
			"worse main.renewLease (checkout) v42: 80 → 324 tasks per instance, since 2027-01-03",
			"fixed StockService.price (stock) v7: was 183 tasks on 1 of 1 instance",
		},
	} {
		s := open(t, unpackSample(t, "testdata/"+sample+".db.gz"))
		if got := changesIn(t, s); !slices.Equal(got, want) {
			t.Errorf("%s has %#v", sample, got)
		}
		// The reports themselves stand in for what was derived from them.
		st.Must(s.writer.Exec(`UPDATE observations SET body = substr(body, 1, 30)`))
		if got := changesIn(t, s); !slices.Equal(got, want) {
			t.Errorf("with damaged observations, %s has %q", sample, got)
		}
	}
}
