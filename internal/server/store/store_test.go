package store

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	st "taskdump/internal/server/servertest"
	"taskdump/report"
)

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func open(t testing.TB, dir string) *Store {
	t.Helper()
	s := st.Must(Open(t.Context(), dir))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// made returns a record with a finding for each "kind/id".
func made(tags Tags, findings ...string) *Record {
	r := &report.Report{Schema: report.Schema, Processes: []report.Process{}, Findings: []report.Finding{}}
	for _, f := range findings {
		r.Findings = append(r.Findings, report.Finding{ID: filepath.Base(f), Kind: report.Kind(filepath.Dir(f)), Severity: report.Warning, Title: f})
	}
	record := st.Must(NewRecord(r))
	record.Tags = tags
	return record
}

func add(t testing.TB, s *Store, record *Record, created time.Time) string {
	t.Helper()
	entry, _, err := s.Add(record, created)
	if err != nil {
		t.Fatal(err)
	}
	return entry.ID
}

// ids follows the pages of a query to the end.
func ids(t testing.TB, s *Store, q Query) (all []string) {
	for q.Limit = 2; ; {
		page := st.Must(s.List(t.Context(), q))
		for _, entry := range page.Entries {
			all = append(all, entry.ID)
		}
		if q.Before = page.Next; page.Next == 0 {
			return all
		}
	}
}

func TestReportsComeBackWhole(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "odd ?#%20 name"))
	for _, name := range []string{"go-fleet-outlier", "jvm21-pinned-carriers", "jvm21-pinned-jfr", "kotlin-leak-job-tree", "go-leak-protobuf-series"} {
		want := st.Analyze(t, report.Options{Detail: true}, st.Fixture(name))
		if tasks := &want.Processes[0].Detail.Tasks; tasks.Len() > 1 {
			tasks.ID[0], tasks.WaitSeconds[1], tasks.Serial[1] = math.MaxUint64, math.MaxUint32, -1
		}
		got := st.Must(s.Detailed(t.Context(), add(t, s, st.Must(NewRecord(want)), noon)))
		for i, process := range want.Processes {
			if process.Detail.Tasks.Len() == 0 && got.Processes[i].Detail.Tasks.Len() == 0 {
				got.Processes[i].Detail.Tasks = process.Detail.Tasks // Empty and nil columns are the same.
			}
		}
		if !slices.Equal(st.Must(json.Marshal(got)), st.Must(json.Marshal(want))) {
			t.Errorf("%s came back changed", name)
		}
	}
}

func TestFilesArePrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	add(t, open(t, dir), made(Tags{}), noon)
	for _, path := range append(st.Must(filepath.Glob(dir+"/*")), dir) {
		if mode := st.Must(os.Stat(path)).Mode(); mode.Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
}

func TestEveryFilterAgreesWithASearch(t *testing.T) {
	s := open(t, t.TempDir())
	type stored struct {
		id       string
		tags     Tags
		findings []string
	}
	var newestFirst []stored
	for i := range 24 {
		tags := Tags{Service: []string{"", "a", "b"}[i%3], Incident: []string{"", "one"}[i/12]}
		findings := [][]string{nil, {"leak/x"}, {"leak/x", "leak/y"}, {"leak/y", "crash/z"}}[i%4]
		newestFirst = slices.Insert(newestFirst, 0, stored{add(t, s, made(tags, findings...), noon), tags, findings})
	}
	for i := range 3 * 2 * 3 * 3 {
		q := Query{
			Tags: Tags{Service: []string{"", "a", "' OR 1 --"}[i%3], Incident: []string{"", "one"}[i/3%2]},
			Kind: []report.Kind{"", "leak", "crash"}[i/6%3], Finding: []string{"", "x", "z"}[i/18],
		}
		var want []string
		for _, r := range newestFirst {
			has := q.Kind == "" && q.Finding == "" || slices.ContainsFunc(r.findings, func(f string) bool {
				return (q.Kind == "" || filepath.Dir(f) == string(q.Kind)) && (q.Finding == "" || filepath.Base(f) == q.Finding)
			})
			if has && (q.Service == "" || q.Service == r.tags.Service) && (q.Incident == "" || q.Incident == r.tags.Incident) {
				want = append(want, r.id)
			}
		}
		if got := ids(t, s, q); !slices.Equal(got, want) {
			t.Errorf("%+v lists %d reports, want %d", q, len(got), len(want))
		}
	}
}

func TestHistory(t *testing.T) {
	s := open(t, t.TempDir())
	var seen []Seen
	for i, service := range []string{"a", "b", "a", "b"} {
		at := noon.Add(time.Duration(i) * time.Hour)
		seen = append(seen, Seen{add(t, s, made(Tags{Service: service}, "crash/z", "leak/x"), at), at, "", int64(i + 1)})
	}
	add(t, s, made(Tags{Service: "c"}, "leak/y"), noon)
	got := st.Must(s.History(t.Context(), "x"))
	want := []ServiceSpan{{"b", Span{2, seen[1], seen[3]}}, {"a", Span{2, seen[0], seen[2]}}}
	if got.Finding.Title != "leak/x" || got.Span != (Span{4, seen[0], seen[3]}) || !reflect.DeepEqual(got.Services, want) {
		t.Errorf("history is %+v", got)
	}
	if _, err := s.History(t.Context(), "never"); !errors.Is(err, ErrNotFound) {
		t.Errorf("an unknown finding gives %v", err)
	}
}

func TestTwoStoresOnOneFolderMakeOneReportOfAKey(t *testing.T) {
	dir := t.TempDir()
	var work sync.WaitGroup
	stores, got := make([]*Store, 2), make([]string, 16)
	for i := range stores {
		work.Go(func() { stores[i] = open(t, dir) })
	}
	work.Wait()
	for i := range got {
		work.Go(func() {
			record := made(Tags{}, "leak/x")
			record.Retry = Retry{"key", math.MaxUint64}
			entry, _, err := stores[i%2].Add(record, noon)
			got[i] = st.Must(entry, err).ID
			record.Retry.Digest = 1
			if _, _, err := stores[i%2].Add(record, noon); !errors.Is(err, ErrKeyReused) {
				t.Errorf("another upload with the key gives %v", err)
			}
		})
	}
	work.Wait()
	if listed := ids(t, stores[0], Query{}); !slices.Equal(slices.Compact(got), listed) || len(listed) != 1 {
		t.Errorf("answers are %q, and the list is %q", got, listed)
	}
}

// noise returns a record whose body is stored as it is, and can be searched for.
func noise(service string, size int) *Record {
	record := made(Tags{Service: service}, "leak/"+service)
	record.detail = make([]byte, size)
	st.Must(rand.Read(record.detail))
	return record
}

func TestDeleteLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	kept, doomed := add(t, s, noise("kept", 100), noon), noise("confidential", 200_000)
	id := add(t, s, doomed, noon)
	add(t, s, noise("later", 100_000), noon)
	traces := [][]byte{[]byte(id), []byte("confidential"), doomed.detail[:32], doomed.detail[100_000:100_032]}
	for _, trace := range traces {
		if !st.Holds(dir, trace) {
			t.Fatalf("%q cannot be found before deleting", trace)
		}
	}
	if err := s.Delete(t.Context(), id); err != nil {
		t.Fatal(err)
	}
	for _, trace := range traces {
		if st.Holds(dir, trace) {
			t.Errorf("%q is still on disk", trace)
		}
	}
	if err := s.Delete(t.Context(), id); !errors.Is(err, ErrNotFound) {
		t.Errorf("deleting again gives %v", err)
	}
	st.Must(s.Brief(t.Context(), kept))
}

func TestDeleteBefore(t *testing.T) {
	s := open(t, t.TempDir())
	fill(t, s, 450)
	young := add(t, s, made(Tags{}), noon.Add(time.Hour))
	if count := st.Must(s.DeleteBefore(t.Context(), noon.Add(time.Hour))); count != 450 || !slices.Equal(ids(t, s, Query{}), []string{young}) {
		t.Errorf("%d were deleted, and %d are left", count, len(ids(t, s, Query{})))
	}
}

func TestOneThatDoesNotFitFailsAlone(t *testing.T) {
	s := open(t, t.TempDir())
	earlier := add(t, s, made(Tags{}), noon)
	st.Must(s.writer.Exec(`PRAGMA max_page_count = 64`))
	batch := []*addition{{Record: made(Tags{})}, {Record: noise("large", 1<<20)}, {Record: made(Tags{})}}
	s.commit(batch)
	if batch[0].err != nil || !errors.Is(batch[1].err, ErrNoSpace) || batch[2].err != nil {
		t.Fatalf("the errors are %v, %v and %v", batch[0].err, batch[1].err, batch[2].err)
	}
	if got, want := ids(t, s, Query{}), []string{batch[2].entry.ID, batch[0].entry.ID, earlier}; !slices.Equal(got, want) {
		t.Errorf("the list is %q, want %q", got, want)
	}
}

// Killing a process does not lose what the kernel holds, so only this shows that a power cut would not.
func TestCommitsAreSynced(t *testing.T) {
	const full = 2
	var mode int
	if err := open(t, t.TempDir()).writer.QueryRow(`PRAGMA synchronous`).Scan(&mode); err != nil || mode != full {
		t.Errorf("synchronous is %d: %v", mode, err)
	}
}

// fill adds reports of 20 services. Service 0 has nearly half, and never the finding "rare".
func fill(t testing.TB, s *Store, count int) {
	model := st.Must(NewRecord(st.Analyze(t, report.Options{Detail: true}, st.Fixture("go-leak-series"))))
	var all []*addition
	for i := range count {
		record := *model
		record.Tags = Tags{Service: fmt.Sprint("service-", max(i%40-20, 0)), Incident: fmt.Sprint("incident-", i/100)}
		record.kinds = map[string]report.Kind{"common": "leak", fmt.Sprint("f", i%500): "contention"}
		if i%40 == 39 {
			record.kinds["rare"] = "crash"
		}
		all = append(all, &addition{Record: &record, created: noon})
	}
	for batch := range slices.Chunk(all, 2000) {
		if s.commit(batch); batch[0].err != nil {
			t.Fatal(batch[0].err)
		}
	}
}
