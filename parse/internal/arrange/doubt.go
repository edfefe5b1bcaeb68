package arrange

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"taskdump/graph"
	"taskdump/identity"
)

// findDoubts gathers the instances of a place that nothing but their names keeps from being one series.
func findDoubts(instances []*instance) []*instance {
	var all []*instance
	var lone []*cluster
	for _, i := range instances {
		if c := i.clusters[0]; len(i.clusters) == 1 && len(c.series[0].entries) > 0 {
			lone = append(lone, c)
		} else {
			all = append(all, i)
		}
	}
	type family struct {
		format       string
		folder, name string // of those that differ only in an ordinal
	}
	for _, members := range groupBy(lone, func(c *cluster) family {
		t := c.series[0]
		if t.subject.ordinal == "" {
			return family{format: t.format.name}
		}
		return family{t.format.name, t.subject.folder, t.subject.name}
	}) {
		numbered := members[0].series[0].subject.ordinal != ""
		series := possibleSeries(members, numbered)
		for _, parts := range series {
			// If some are known to be apart, so are the others, most likely.
			all = append(all, &instance{clusters: parts, apart: !numbered || len(series) > 1})
		}
	}
	return all
}

// possibleSeries cuts clusters wherever one cannot be the sequel of the one before.
func possibleSeries(clusters []*cluster, numbered bool) [][]*cluster {
	timed := sortInTime(clusters)
	snapshots := make([]*graph.Snapshot, len(clusters))
	for i, c := range clusters {
		snapshots[i] = c.series[0].entries[0].Snapshot
	}
	collapses := identity.Collapses(snapshots)
	var series [][]*cluster
	start := 0
	for i := 1; i < len(clusters); i++ {
		c, next := clusters[i-1], clusters[i]
		_, collapsed := slices.BinarySearch(collapses, i)
		follows := !collapsed && c.process.Crash == nil && c.endsBefore(next, timed) && (numbered || timed && looksLikeSequel(c, next))
		if !follows || c.conflict(next) != "" || start < i-1 && clusters[start].conflict(next) != "" {
			series, start = append(series, clusters[start:i]), i
		}
	}
	return append(series, clusters[start:])
}

// looksLikeSequel is for names that differ in their words, as monday and tuesday do. Those that differ
// in a number, as node1 and node2 do, have said that they are two.
func looksLikeSequel(c, next *cluster) bool {
	const shortestPause = 5 * time.Second // A loop over replicas has none.
	return next.from.Sub(c.until) >= shortestPause && !identity.NumberedAlike(c.lastFile().Path, next.firstFile().Path)
}

// countsSnapshots reports whether ordinals are too high to number so few replicas, as times of day are.
func countsSnapshots(parts []*cluster) bool {
	const mostReplicas = 100
	return !slices.ContainsFunc(parts, func(c *cluster) bool {
		ordinal, _ := strconv.Atoi(c.series[0].subject.ordinal) // A letter is zero.
		return ordinal < mostReplicas
	})
}

// doubtReplicas returns the series that some processes would be. They then share its symbols.
func doubtReplicas(parts []*graph.Process) *graph.Doubt {
	d := &graph.Doubt{Whole: graph.NewProcess(parts[0].Runtime.Family), Parts: parts}
	d.Question = "Nothing shows whether these files are replicas or one series; to settle it, give each replica a folder, or name a series dump-1, dump-2 and so on."
	for _, part := range parts {
		d.Whole.Absorb(part)
	}
	d.Whole.Writer = parts[0].Writer
	return d
}

// doubtRestart returns the runs that a process would be if it restarted wherever its count collapses, or nil.
func doubtRestart(whole *graph.Process) *graph.Doubt {
	starts := identity.Collapses(whole.Snapshots)
	if len(starts) == 0 {
		return nil
	}
	d := &graph.Doubt{Whole: whole, Runs: true}
	d.Question = "A backlog that clears looks the same as a restart; to settle it, check the process's start time, or take whole dumps with taskdump capture --full."
	from := 0
	for _, end := range append(starts, len(whole.Snapshots)) {
		run := &graph.Process{Writer: whole.Writer, Runtime: whole.Runtime, Symbols: whole.Symbols, Snapshots: whole.Snapshots[from:end:end]}
		if from > 0 {
			run.Grouping = []string{
				fmt.Sprintf("It seems to have restarted before %s: the count of its tasks falls from %d to %d. Each run is judged alone.",
					list(run.Snapshots[0].Sources[:1]), whole.Snapshots[from-1].Total(), run.Snapshots[0].Total()),
				d.Question,
			}
		}
		d.Parts, from = append(d.Parts, run), end
	}
	last := d.Parts[len(d.Parts)-1]
	last.Crash, last.Scheduler = whole.Crash, whole.Scheduler
	for _, recording := range whole.Recordings {
		run := last
		if i := slices.IndexFunc(d.Parts, func(p *graph.Process) bool { return !p.Newest().Time.Before(recording.Start) }); i >= 0 && !recording.Start.IsZero() {
			run = d.Parts[i]
		}
		run.Recordings = append(run.Recordings, recording)
	}
	numberRuns(d.Parts, whole.Name)
	return d
}
