package render

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"taskdump/report"
	"taskdump/report/internal/words"
)

// A moment is a place on a chart's axis, from 0 to 1.
type moment struct {
	At    float64 `json:"at"`
	Label string  `json:"label"`
}

type seriesData struct {
	Note    string           `json:"note"`
	Moments []moment         `json:"moments"`
	Tasks   []int            `json:"tasks"`
	Counted map[string][]int `json:"counted,omitempty"`
}

// seriesOf returns nil for fewer than two snapshots.
func seriesOf(snapshots []report.Snapshot, counted map[string][]int) *seriesData {
	last := len(snapshots) - 1
	if last < 1 {
		return nil
	}
	series, span := &seriesData{Note: "the dumps carry no times", Counted: counted}, snapshots[last].Time.Sub(snapshots[0].Time)
	timed := span > 0 && !slices.ContainsFunc(snapshots, func(s report.Snapshot) bool { return s.Time.IsZero() })
	layout := time.TimeOnly
	if timed {
		series.Note = "over " + words.Duration(span) + ", in UTC"
	}
	if span >= 24*time.Hour {
		layout = "01-02 15:04"
	}
	for i, s := range snapshots {
		m := moment{float64(i) / float64(last), "dump " + strconv.Itoa(i+1)}
		if timed {
			m = moment{float64(s.Time.Sub(snapshots[0].Time)) / float64(span), s.Time.UTC().Format(layout)}
		}
		series.Moments, series.Tasks = append(series.Moments, m), append(series.Tasks, s.Tasks)
	}
	return series
}

// pinData has no share of carrier time: that is for the findings to say, which the page repeats beside it.
type pinData struct {
	Moments  []moment  `json:"moments"` // the start of each step, and the end of the last
	Pinned   []float64 `json:"pinned"`
	Carriers int       `json:"carriers"`
	Note     string    `json:"note"`
}

func pinsOf(t report.PinTimeline) pinData {
	pins := pinData{Pinned: t.Pinned, Carriers: t.Carriers, Note: "Each step is the mean over " + words.Duration(t.Step) + ". Times are UTC."}
	if t.Carriers == 0 {
		pins.Note += " The recording does not say how many carriers there are."
	}
	layout := time.TimeOnly
	if t.Step < time.Second {
		layout += ".0"
	}
	for i := range len(t.Pinned) + 1 {
		at := t.Start.Add(time.Duration(i) * t.Step)
		pins.Moments = append(pins.Moments, moment{float64(i) / float64(max(len(t.Pinned), 1)), at.UTC().Format(layout)})
	}
	return pins
}

// An eventData is a kind of recorded wait.
type eventData struct {
	ID   string `json:"id"`
	Name string `json:"name"`

	blamed         bool
	blocked, total time.Duration
}

var eventNames = map[string]string{
	"pinned": "Pinned to a carrier", "unlock": "Mutex delay, by holder", "monitor enter": "Entering a monitor",
	"runnable": "Waiting for a CPU", "block": "Blocked, by waiter", "socket": "Socket I/O", "park": "Parked",
	"monitor wait": "In Object.wait", "syscall": "In a system call", "sleep": "Sleeping", "running": "Running",
}

// eventsOf puts pins first, then the events that a finding rests on, and then those in which tasks were
// blocked longest, as against waiting for work.
func eventsOf(waits []report.RecordedWait) []eventData {
	var events []eventData
	for _, w := range waits {
		i := slices.IndexFunc(events, func(e eventData) bool { return e.ID == w.Event })
		if i < 0 {
			i, events = len(events), append(events, eventData{ID: w.Event, Name: cmp.Or(eventNames[w.Event], w.Event)})
		}
		e := &events[i]
		if e.blamed, e.total = e.blamed || len(w.EvidenceOf) > 0, e.total+w.Total; w.State == "blocked" || w.State == "runnable" {
			e.blocked += w.Total
		}
	}
	rank := func(e eventData) int { return slices.Index([]bool{e.ID == "pinned", e.blamed, true}, true) }
	slices.SortStableFunc(events, func(a, b eventData) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(b.blocked, a.blocked), cmp.Compare(b.total, a.total))
	})
	return events
}
