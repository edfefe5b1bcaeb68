package history

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"taskdump/report/rules"
)

var site = Frame{Function: "main.work", File: "main.go"}

// look is a JVM that has been busy for a day. With tasks, it has a stall of that size.
func look(instance, release string, hours float64, tasks int) Observation {
	o := Observation{
		Service: "cart", Instance: instance, Release: release, Time: time.Date(2027, 1, 1, 3, 0, 0, 0, time.UTC).Add(time.Duration(hours * float64(time.Hour))),
		Activity: &Activity{Shows: []Evidence{PlatformThreads}, UptimeSeconds: 86_400, Requests: 5}, Places: map[string]int{"main.main select": 1},
	}
	if tasks > 0 {
		o.Sightings = []Sighting{{ID: "a", Kind: rules.Contention, Severity: rules.Warning, Site: site, Tasks: tasks, Needs: []Evidence{PlatformThreads}}}
	}
	return o
}

func with(o Observation, change func(*Observation)) Observation {
	change(&o)
	return o
}

func idle(o *Observation)     { o.Activity.Requests = 0 }
func cut(o *Observation)      { o.Cut = true }
func critical(o *Observation) { o.Sightings[0].Severity = rules.Critical }

// nights has one instance with these tasks on one night each.
func nights(tasks ...int) (all []Observation) {
	for i, count := range tasks {
		all = append(all, look("a", "", 24*float64(i), count))
	}
	return all
}

// fleet has so many instances, of which the first few have the fault.
func fleet(name, release string, hours float64, faulty, instances int) (all []Observation) {
	for i := range instances {
		all = append(all, look(fmt.Sprint(name, i), release, hours, map[bool]int{true: 50}[i < faulty]))
	}
	return all
}

func historyOf(observations []Observation) (faults, hints *History) {
	var b Builder
	b.AddService(slices.Clone(observations))
	return b.History()
}

func TestChanges(t *testing.T) {
	type all = []Observation
	for name, c := range map[string]struct {
		all
		want string
	}{
		"first seen":        {nights(0, 50), "new: 50 tasks on 1 of 1 instance; first seen on 2027-01-02"},
		"the same":          {nights(50, 55), "steady: 50 → 55 tasks per instance, since 2027-01-01"},
		"smaller":           {nights(50, 20), "steady: 50 → 20"},
		"a few more":        {nights(2, 4), "steady"},
		"larger":            {nights(80, 324), "worse: 80 → 324"},
		"a slow climb":      {nights(90, 50, 55, 60, 66), "worse: 50 → 66 tasks per instance, since 2027-01-02"},
		"more severe":       {all{look("a", "", 0, 50), with(look("a", "", 24, 50), critical)}, "worse: 50 → 50 tasks per instance, warning → critical"},
		"more widespread":   {slices.Concat(fleet("p", "", 0, 1, 4), fleet("p", "", 24, 3, 4)), "worse: 50 → 50 tasks per instance, 1 of 4 → 3 of 4 instances"},
		"a larger fleet":    {slices.Concat(fleet("p", "", 0, 2, 2), fleet("p", "", 24, 4, 4)), "steady"},
		"replaced pods":     {slices.Concat(fleet("old", "", 0, 3, 12), fleet("new", "", 24, 3, 15)), "3 of 12 → 3 of 15 instances"},
		"back":              {nights(50, 0, 50), "it had gone, and is back"},
		"hidden for a day":  {all{look("a", "", 0, 50), with(look("a", "", 24, 0), cut), look("a", "", 48, 50)}, "steady"},
		"across midnight":   {all{look("a", "", 20.9, 50), look("b", "", 21.1, 0)}, "new: 50 tasks on 1 of 2 instances"},
		"gone":              {nights(50, 0), "fixed: was 50 tasks on 1 of 1 instance; gone since 2027-01-02"},
		"gone, then cut":    {append(nights(50, 0), with(look("a", "", 48, 0), cut)), "fixed"},
		"a pause":           {all{look("a", "", 0, 50), look("a", "", 1, 0)}, "new"},
		"idle for a week":   {all{look("a", "", 0, 50), with(look("a", "", 24, 0), idle), with(look("a", "", 168, 0), idle)}, "unconfirmed"},
		"too few since":     {slices.Concat(fleet("old", "", 0, 1, 5), fleet("new", "", 24, 0, 2)), "only 2 instances since could have shown it, and there were 5"},
		"enough since":      {slices.Concat(fleet("old", "", 0, 1, 5), fleet("new", "", 24, 0, 3)), "fixed"},
		"a new release":     {all{look("a", "v1", 0, 50), look("a", "v2", 0.01, 0)}, "gone in v2"},
		"a rollout":         {slices.Concat(fleet("old", "v1", 0, 2, 2), fleet("new", "v2", 2, 0, 2)), "gone in v2"},
		"a healthy canary":  {slices.Concat(fleet("old", "v1", 0, 2, 2), fleet("new", "v2", 0.1, 0, 2)), "new: 50 tasks each on 2 of 4 instances"},
		"a faulty release":  {slices.Concat(fleet("old", "v41", 0, 0, 2), fleet("new", "v42", 2, 2, 2)), "new: 50 tasks each on 2 of 2 instances; first seen in v42, on 2027-01-01."},
		"the same release":  {all{look("a", "v1", 0, 50), look("a", "v1", 24, 0)}, "gone since"},
		"it began unseen":   {all{with(look("a", "v41", 0, 0), idle), look("a", "v42", 24, 50)}, "first seen in v42, on 2027-01-02; it may be older"},
		"dumps of an older": {all{look("a", "", 0, 50), with(look("a", "", 24, 0), func(o *Observation) { o.Activity = nil })}, "an earlier taskdump"},
	} {
		h, _ := historyOf(c.all)
		f := h.Faults[0]
		told := slices.DeleteFunc([]string{f.Figures(), f.Outcome(), f.Since()}, func(s string) bool { return s == "" })
		if got := string(f.Change) + ": " + strings.Join(told, "; ") + "."; !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		slices.Reverse(c.all)
		if again, _ := historyOf(c.all); !reflect.DeepEqual(again, h) {
			t.Errorf("%s: another order gives %+v", name, again)
		}
	}
}

func TestAServiceThatIsNoLongerDumpedIsNotConfirmed(t *testing.T) {
	var b Builder
	b.AddService(nights(50))
	b.AddService([]Observation{with(look("b", "", 24, 0), func(o *Observation) { o.Service = "mail" })})
	if h, _ := b.History(); h.Faults[0].Change != Unconfirmed || h.Faults[0].Doubt.Reason != Missing {
		t.Errorf("%+v", h.Faults)
	}
}

func TestDoubts(t *testing.T) {
	jvm := func(a Activity) *Activity { a.Shows = append(a.Shows, PlatformThreads); return &a }
	golang := func(a Activity) *Activity { a.Shows = append(a.Shows, Goroutines); return &a }
	const hour, day = 3600, 86_400
	for name, c := range map[string]struct {
		kind       rules.Kind
		was, is    *Activity
		stillThere int
		want       Reason
	}{
		"as old and as busy":           {rules.Contention, jvm(Activity{UptimeSeconds: 20, Requests: 90}), jvm(Activity{UptimeSeconds: 12, Requests: 7}), 0, ""},
		"minutes against days":         {rules.Contention, jvm(Activity{UptimeSeconds: day, Requests: 90}), jvm(Activity{UptimeSeconds: 300, Requests: 7}), 0, Fresh},
		"an hour against days":         {rules.Contention, jvm(Activity{UptimeSeconds: day, Requests: 90}), jvm(Activity{UptimeSeconds: hour, Requests: 7}), 0, ""},
		"old and idle":                 {rules.Contention, jvm(Activity{UptimeSeconds: day, Requests: 90}), jvm(Activity{UptimeSeconds: day, CPUSeconds: 900}), 0, Idle},
		"only background work":         {rules.Contention, jvm(Activity{UptimeSeconds: day, Requests: 90}), jvm(Activity{UptimeSeconds: day, Jobs: 2}), 0, Idle},
		"a worker at work":             {rules.Contention, jvm(Activity{UptimeSeconds: day, Jobs: 90}), jvm(Activity{UptimeSeconds: day, Jobs: 2}), 0, ""},
		"requests too quick to catch":  {rules.Contention, golang(Activity{HighestID: 9000, Requests: 90}), golang(Activity{HighestID: 50_000, Started: 4000}), 0, ""},
		"threads that use CPU":         {rules.Contention, jvm(Activity{UptimeSeconds: day, Requests: 90}), jvm(Activity{UptimeSeconds: day, CPUPercent: 40}), 0, ""},
		"a short series is no age":     {rules.Contention, golang(Activity{HighestID: 900, MinUptimeSeconds: 4}), golang(Activity{HighestID: 37, MinUptimeSeconds: 4, Requests: 1}), 0, Fresh},
		"no lock owners, same queue":   {rules.Deadlock, jvm(Activity{Shows: []Evidence{LockOwners}}), jvm(Activity{Requests: 400}), 400, Missing},
		"no lock owners, no queue":     {rules.Deadlock, jvm(Activity{Shows: []Evidence{LockOwners}}), jvm(Activity{Requests: 4}), 0, ""},
		"a leak of days, after 2 h":    {rules.Leak, jvm(Activity{UptimeSeconds: 30 * day}), jvm(Activity{UptimeSeconds: 2 * hour, Requests: 7}), 0, Fresh},
		"a leak of days, after 2 days": {rules.Leak, jvm(Activity{UptimeSeconds: 30 * day}), jvm(Activity{UptimeSeconds: 2 * day, Requests: 7}), 0, ""},
		"it leaks as before":           {rules.Leak, jvm(Activity{UptimeSeconds: 30 * day}), jvm(Activity{UptimeSeconds: 2 * day, Requests: 7}), 25, Remains},
		"the ids of a start":           {rules.Leak, golang(Activity{HighestID: 420}), golang(Activity{HighestID: 60, Requests: 1}), 0, Fresh},
		"a quiet night after a day":    {rules.Leak, golang(Activity{HighestID: 90_000, Requests: 3}), golang(Activity{HighestID: 70_000}), 0, ""},
		"old, and never at work":       {rules.Leak, golang(Activity{HighestID: 900, MinUptimeSeconds: hour}), golang(Activity{HighestID: 40, MinUptimeSeconds: day}), 0, Idle},
		"two profiles":                 {rules.Leak, golang(Activity{}), golang(Activity{Requests: 4}), 0, UnknownAge},
	} {
		s := Sighting{Kind: c.kind, Severity: rules.Warning, Tasks: 400, Place: "site"}
		doubt := s.Doubt(&Observation{Activity: c.was, Places: map[string]int{"site": 400}}, &Observation{Activity: c.is, Places: map[string]int{"site": c.stillThere}})
		if doubt == nil && c.want != "" || doubt != nil && doubt.Reason != c.want {
			t.Errorf("%s: got %+v, want %q", name, doubt, c.want)
		}
	}
}

func TestDumpsWithoutAnAgeTakeTwoNightsToShowALeakFixed(t *testing.T) {
	all := nights(400, 0, 0)
	for i := range all {
		all[i].Activity.UptimeSeconds = 0
	}
	all[0].Sightings[0].Kind = rules.Leak
	for days, want := range map[int]Change{2: Unconfirmed, 3: Fixed} {
		if h, _ := historyOf(all[:days]); h.Faults[0].Change != want {
			t.Errorf("after %d days: %+v", days, h.Faults[0])
		}
	}
}

// candidates has one candidate each night. ids returns the first of its consecutive ids, or is nil for a profile.
func candidates(ids func(night int) int, counts ...int) []Observation {
	all := nights(make([]int, len(counts))...)
	for night, count := range counts {
		candidate := LeakCandidate{ID: "a", Kind: "goroutine", Tasks: count, Others: 20, Site: site}
		if all[night].Activity.UptimeSeconds = 0; ids != nil {
			tasks := make([]uint64, count)
			for i := range tasks {
				tasks[i] = uint64(ids(night) + i)
			}
			candidate.Sample = SampleOf(tasks)
		}
		all[night].LeakCandidates = []LeakCandidate{candidate}
	}
	return all
}

func stay(int) int { return 100 }

func severityOf(instance []Observation) (worst rules.Severity) {
	for _, added := range AddSlowLeaks(instance) {
		worst = max(worst, added.Leak.Severity)
	}
	return worst
}

func TestSlowLeaks(t *testing.T) {
	each := func(all []Observation, change func(night int, o *Observation)) []Observation {
		for i := range all {
			change(i, &all[i])
		}
		return all
	}
	for name, c := range map[string]struct {
		instance []Observation
		want     rules.Severity
	}{
		"they stay":                   {candidates(stay, 10, 20, 30), rules.Warning},
		"thousands stay":              {candidates(stay, 5000, 9000, 14_000), rules.Warning},
		"after a steady week":         {candidates(stay, 8, 8, 8, 8, 8, 20, 31), rules.Warning},
		"with a dip":                  {candidates(stay, 30, 39, 38, 47), rules.Warning},
		"the same tasks, up and down": {candidates(stay, 60, 75, 62, 78, 64, 76), 0},
		"too little":                  {candidates(stay, 10, 12, 14, 16), 0},
		"the oldest leave":            {candidates(func(night int) int { return 100 + 30*night }, 60, 70, 80, 90), 0},
		"it levels off":               {candidates(stay, 10, 40, 60, 61, 61, 62), 0},
		"a restart each night":        {each(candidates(stay, 10, 20, 30), func(_ int, o *Observation) { o.Activity.UptimeSeconds = 600 }), 0},
		"a release each night":        {each(candidates(stay, 10, 20, 30), func(night int, o *Observation) { o.Release = fmt.Sprint(night) }), 0},
		"one for each client":         {each(candidates(stay, 10, 20, 30), func(_ int, o *Observation) { o.LeakCandidates[0].Clients = o.LeakCandidates[0].Tasks }), 0},
		"profiles of 3 nights":        {candidates(nil, 100, 200, 300), 0},
		"profiles of 4 nights":        {candidates(nil, 100, 200, 300, 400), rules.Info},
		"profiles of 6 nights":        {candidates(nil, 100, 190, 300, 420, 500, 610), rules.Warning},
		"an uneven rise":              {candidates(nil, 100, 103, 300, 310, 315, 610), 0},
		"more traffic":                {each(candidates(nil, 100, 200, 300, 400, 500, 600), func(night int, o *Observation) { o.LeakCandidates[0].Others = 100 * night }), 0},
	} {
		if got := severityOf(c.instance); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestCountsThatWanderAreNoLeak(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		counts := make([]int, 14)
		for i := range counts {
			counts[i] = 20 + random.IntN(100)
		}
		for _, ids := range []func(int) int{nil, func(night int) int { return 1000 * (night + 1) }} {
			if severityOf(candidates(ids, counts...)) >= rules.Warning {
				t.Fatalf("%v is a leak", counts)
			}
		}
	}
}

// Samples are stored, and compared with those that a later release takes.
func TestSamplesDoNotChange(t *testing.T) {
	if got := fmt.Sprint(candidates(stay, 1000)[0].LeakCandidates[0].Sample); got != "[610 233 843 466 1076 699 322 932]" {
		t.Error(got)
	}
}
