package dig

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"taskdump/report"
)

func list(t *testing.T, r *report.Report, q Query) *Listing {
	t.Helper()
	l, err := Tasks(r, q)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func ids(l *Listing) []uint64 {
	var all []uint64
	for _, e := range l.Entries {
		for _, task := range e.Tasks {
			all = append(all, task.ID)
		}
	}
	return all
}

func shop(t *testing.T) *report.Report {
	return dump(t,
		goroutine(6, "running", "main.poolStats", 90),
		goroutine(2, `select, 3 minutes labels:{"tenant": "acme", "shard": "1"}`, "main.(*Pool).Get", 40),
		goroutine(3, `select, 20 minutes labels:{"tenant": "acme2", "shard": "12"}`, "main.(*Pool).Get", 40),
		goroutine(4, "select", "main.(*Pool).Get", 40),
		goroutine(5, "sync.RWMutex.RLock, 45 minutes", "main.lookup", 70),
	)
}

func TestFilters(t *testing.T) {
	r := shop(t)
	for _, test := range []struct {
		filter Filter
		want   []uint64
	}{
		{Filter{}, []uint64{2, 3, 4, 5, 6}},
		{Filter{States: []string{"Blocked", "running"}}, []uint64{5, 6}},
		{Filter{WaitsOn: []string{"read-lock"}}, []uint64{5}},
		{Filter{Kinds: []string{"coroutine"}}, nil},
		{Filter{Frames: []string{"(*Pool).Get"}}, []uint64{2, 3, 4}},
		{Filter{Frames: []string{"(?i)pool"}}, []uint64{2, 3, 4, 6}},
		{Filter{Frames: []string{"(?i)pool", "main.go:90"}}, []uint64{6}},
		{Filter{Frames: []string{`^main\.main$`}}, []uint64{2, 3, 4, 5, 6}},
		{Filter{MinWait: 20 * time.Minute}, []uint64{3, 5}},
		{Filter{Labels: []string{"tenant=acme"}}, []uint64{2}},
		{Filter{Labels: []string{"tenant", "shard=12"}}, []uint64{3}},
		{Filter{Labels: []string{"ten"}}, nil},
		{Filter{Name: "acme"}, []uint64{2, 3}},
		{Filter{IDs: []uint64{4, 5, 99}, States: []string{"waiting"}}, []uint64{4}},
		{Filter{Process: "other"}, nil},
	} {
		l := list(t, r, Query{Filter: test.filter, Each: true})
		if got := slices.Sorted(slices.Values(ids(l))); !slices.Equal(got, test.want) || l.Matched != len(got) {
			t.Errorf("%+v matches %v and counts %d, want %v", test.filter, got, l.Matched, test.want)
		}
	}
}

func TestAnEntryDescribesOnlyItsMatches(t *testing.T) {
	e := list(t, shop(t), Query{Filter: Filter{Name: "acme"}}).Entries[0]
	if e.Count != 2 || e.MinWaitSeconds != 180 || e.MaxWaitSeconds != 1200 || e.Tasks[0].ID != 3 || e.Creator[0].Function != "main.main" {
		t.Errorf("%+v", e)
	}
	if got := ids(list(t, shop(t), Query{ByWait: true})); !slices.Equal(got, []uint64{5, 3, 2, 4, 6}) {
		t.Errorf("by wait, the order is %v", got)
	}
}

func TestLabelsOfAProfile(t *testing.T) {
	r := fixture(t, "go-leak-debug1-series")
	e := list(t, r, Query{Filter: Filter{Labels: []string{"tenant=acme"}, Frames: []string{"main.go:34"}}}).Entries
	if want := []report.Labels{{Text: "route=/quote, tenant=acme", Tasks: 89}}; len(e) != 1 || e[0].Count != 89 || !slices.Equal(e[0].Labels, want) {
		t.Errorf("%+v", e)
	}
	if all := list(t, r, Query{}); len(all.Entries[0].Labels) != 3 {
		t.Errorf("the filter changed the report: %+v", all.Entries[0])
	}
}

func TestAFindingsCulpritsComeFirst(t *testing.T) {
	r := fixture(t, "jvm25-deadlock-jstack")
	l := list(t, r, Query{Filter: Filter{Finding: r.Findings[0].ID[:4]}})
	if l.Matched != 22 || len(l.Findings) != 1 || !strings.HasPrefix(l.Entries[0].Tasks[0].Name, "transfer-") || l.Entries[2].Count != 20 {
		t.Errorf("%+v", l)
	}
	if all := list(t, r, Query{}); !all.Entries[len(all.Entries)-1].Idle || list(t, r, Query{Filter: Filter{NoIdle: true}}).Matched >= all.Matched {
		t.Error("idle tasks are not last, or not left out")
	}
	recording := fixture(t, "jvm21-pinned-jfr")
	l = list(t, recording, Query{Filter: Filter{Finding: recording.Findings[0].ID}})
	if !l.Recorded || !slices.ContainsFunc(l.Entries, func(e Entry) bool { return e.Delay.Event == "pinned" }) || l.Matched == l.Total {
		t.Errorf("%+v", l)
	}
}

func TestPagesAddUpToTheWhole(t *testing.T) {
	for _, name := range []string{"jvm25-deadlock-jstack", "go-fleet-outlier", "go-leak-debug1-series"} {
		for _, each := range []bool{false, true} {
			r := fixture(t, name)
			whole := list(t, r, Query{Each: each})
			var tasks []uint64
			var sites []*report.Frame
			for offset, more := 0, 1; more > 0; offset += 4 {
				page := list(t, r, Query{Each: each, Page: Page{offset, 4}})
				tasks, more = append(tasks, ids(page)...), page.More
				for _, e := range page.Entries {
					sites = append(sites, e.Site)
				}
			}
			if !slices.Equal(tasks, ids(whole)) || len(sites) < whole.Stacks || !each && len(sites) != whole.Stacks {
				t.Errorf("%s, each %v: the pages have %d tasks in %d entries, the whole %d in %d", name, each, len(tasks), len(sites), len(ids(whole)), whole.Stacks)
			}
			if past := list(t, r, Query{Each: each, Page: Page{Offset: 1e6}}); !reflect.DeepEqual(past.Entries, []Entry{}) || past.More != 0 {
				t.Errorf("past the end: %+v", past)
			}
		}
	}
}

func TestNotesSayWhatCannotMatch(t *testing.T) {
	for _, test := range []struct {
		fixture string
		query   Query
		want    string
	}{
		{"go-leak-debug1-series", Query{Each: true}, "no single tasks"},
		{"jvm25-deadlock-jstack", Query{Filter: Filter{MinWait: time.Minute}}, "no wait times"},
		{"jvm25-deadlock-jstack", Query{Filter: Filter{Labels: []string{"a"}}}, "no labels"},
		{"jvm25-deadlock-jstack", Query{Filter: Filter{Kinds: []string{"virtual thread"}}}, "--agent"},
		{"jvm25-deadlock-jstack", Query{Filter: Filter{Frames: []string{"*Escrow"}}}, "no regular expression"},
		{"jvm25-deadlock-jstack", Query{Recorded: true}, "no recorded waits"},
		{"go-leak-series", Query{Filter: Filter{Name: "a"}}, "no task names"},
		{"go-fleet-outlier", Query{Filter: Filter{Process: "orders"}}, "quotes-1"},
		{"jvm21-pinned-jfr", Query{Filter: Filter{Name: "a"}}, "have no single tasks"},
		{"jvm21-pinned-jfr-killed", Query{}, "could not be read whole"},
		{"go-contention-profiles-text", Query{Filter: Filter{MinWait: time.Second}}, "only sums"},
	} {
		if notes := list(t, fixture(t, test.fixture), test.query).Notes; !hasNote(notes, test.want) {
			t.Errorf("%s: no %q in %q", test.fixture, test.want, notes)
		}
	}
	if notes := list(t, shop(t), Query{Each: true, Filter: Filter{MinWait: time.Minute, Labels: []string{"tenant"}}}).Notes; notes == nil || len(notes) > 0 {
		t.Errorf("needless notes: %#v", notes)
	}
}

// Whatever a finding rests on, asking for it gives its stacks or says what to ask instead.
func TestEveryKindOfFindingLeadsSomewhere(t *testing.T) {
	for _, name := range []string{"jvm21-pin-trace", "jvm25-pinned-initializer-jfr", "jvm21-executor-per-request", "jvm21-leak-jfr", "go-run-queue-trace"} {
		r := fixture(t, name)
		l := list(t, r, Query{Filter: Filter{Finding: r.Findings[0].ID}})
		if l.Matched == 0 && !hasNote(l.Notes, "not tied to single stacks") {
			t.Errorf("%s: %q", name, l.Notes)
		}
	}
}

func TestBadQueries(t *testing.T) {
	r := shop(t)
	for _, filter := range []Filter{{States: []string{"stuck"}}, {WaitsOn: []string{"godot"}}, {Kinds: []string{"fiber"}}, {Finding: "zz"}} {
		if _, err := Tasks(r, Query{Filter: filter}); err == nil {
			t.Errorf("%+v is accepted", filter)
		}
	}
	if _, err := Tasks(&report.Report{Processes: []report.Process{{}}}, Query{}); err == nil {
		t.Error("a report without detail is accepted")
	}
}
