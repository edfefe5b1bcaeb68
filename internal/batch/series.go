package batch

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/identity"
	"taskdump/report"
)

// DefaultGap parts one night's dumps from the next's. Few formats show whether a process has
// restarted in between, and a restart must not read as growth or as a cure.
const DefaultGap = 6 * time.Hour

const (
	// A series ends after this many gaps' time or this many files, so that a collector that never
	// pauses still gets a verdict, and a first sighting, for each day.
	maxGapsInSeries = 4
	longSeries      = 1000

	// maxSeries is more files than one process leaves without saying when.
	maxSeries = 2000
)

// A series is the files that are read together: those of one instance on one occasion.
type series []file

// splitSeries cuts the files of an instance by the releases and the times in their paths.
func splitSeries(files []file, gap time.Duration) (split []series) {
	slices.SortStableFunc(files, func(a, b file) int {
		return cmp.Or(identity.CompareNames(a.release, b.release), cmp.Compare(a.release, b.release))
	})
	for release := range runs(files, func(a, b *file) bool { return a.release == b.release }) {
		split = append(split, splitByTime(release, gap)...)
	}
	return split
}

func splitByTime(files []file, gap time.Duration) []series {
	type timed struct {
		file
		at time.Time
	}
	// A file that has no time of day goes with the newest in its folder that has one, else in any folder.
	newest := map[string]identity.PathTime{}
	for _, f := range files {
		for _, folder := range []string{path.Dir(f.key), ""} {
			if f.time.Clock && f.time.After(newest[folder].Time) {
				newest[folder] = f.time
			}
		}
	}
	all := make([]timed, len(files))
	for i, f := range files {
		all[i] = timed{f, f.time.Time}
		if f.time.IsZero() {
			all[i].at = cmp.Or(newest[path.Dir(f.key)], newest[""]).Time
		} else if beside := newest[path.Dir(f.key)]; !f.time.Clock && beside.Truncate(24*time.Hour).Equal(f.time.Time) {
			all[i].at = beside.Time
		}
	}
	// A rotated log is one stream, however long it has been written. Its dumps' own times then part the nights.
	keys := make([]string, len(files))
	for i, f := range files {
		keys[i] = f.key
	}
	for _, log := range identity.RotatedLogs(keys) {
		newest := slices.MaxFunc(log, func(a, b int) int { return all[a].at.Compare(all[b].at) })
		for _, i := range log {
			all[i].at = all[newest].at
		}
	}
	slices.SortStableFunc(all, func(a, b timed) int { return a.at.Compare(b.at) })

	var split []series
	var current report.Seen
	for i, f := range all {
		if i == 0 || f.at.After(all[i-1].at) && (all[i-1].at.IsZero() || ends(current, f.at, gap) || len(split[len(split)-1]) >= longSeries) {
			split, current = append(split, nil), report.Seen{}
		}
		split[len(split)-1] = append(split[len(split)-1], f.file)
		current.Cover(f.at)
	}
	for _, s := range split {
		s.refuseIfEndless()
	}
	return split
}

// ends reports whether a series that has lasted so far is over before the next dump.
func ends(soFar report.Seen, next time.Time, gap time.Duration) bool {
	return next.Sub(soFar.LastSeen) > gap || next.Sub(soFar.FirstSeen)/maxGapsInSeries >= gap
}

func (s series) refuseIfEndless() {
	count := 0
	for _, f := range s {
		if f.problem == "" {
			count++
		}
	}
	for i := range s {
		if count > maxSeries && s[i].problem == "" {
			s[i].problem = fmt.Sprintf("more than %d files pass for one series; say with --pattern what names the instance and the time", maxSeries)
		}
	}
}

// fingerprint changes with any file of the series, and with the salt.
func (s series) fingerprint(salt digest) digest {
	for i := range s {
		salt += s[i].fingerprint()
	}
	return salt | 1
}

// splitProcess cuts a process by the times in its dumps, which the paths may not have shown.
func splitProcess(p *graph.Process, gap time.Duration) []*graph.Process {
	var spans []report.Seen
	for _, snapshot := range p.Snapshots {
		spans = append(spans, report.Seen{FirstSeen: snapshot.Time, LastSeen: snapshot.Time})
	}
	for _, recording := range p.Recordings {
		spans = append(spans, report.Seen{FirstSeen: recording.Start, LastSeen: recording.Start.Add(recording.Window)})
	}
	spans = slices.DeleteFunc(spans, func(s report.Seen) bool { return s.FirstSeen.IsZero() })
	slices.SortFunc(spans, func(a, b report.Seen) int { return a.FirstSeen.Compare(b.FirstSeen) })
	var periods []report.Seen
	for _, s := range spans {
		if len(periods) == 0 || ends(periods[len(periods)-1], s.FirstSeen, gap) {
			periods = append(periods, s)
		}
		periods[len(periods)-1].Cover(s.LastSeen)
	}
	if len(periods) < 2 {
		return []*graph.Process{p}
	}

	parts := make([]*graph.Process, len(periods))
	for i := range parts {
		parts[i] = &graph.Process{Name: p.Name, Writer: p.Writer, Runtime: p.Runtime, Symbols: p.Symbols, Run: p.Run, Restarted: p.Restarted}
	}
	last := parts[len(parts)-1]
	last.Crash, last.Scheduler = p.Crash, p.Scheduler
	partAt := func(at time.Time) *graph.Process {
		for i, period := range slices.Backward(periods) {
			if !period.FirstSeen.After(at) {
				return parts[i]
			}
		}
		return last // It does not say when.
	}
	for _, snapshot := range p.Snapshots {
		part := partAt(snapshot.Time)
		part.Snapshots = append(part.Snapshots, snapshot)
	}
	for _, recording := range p.Recordings {
		part := partAt(recording.Start)
		part.Recordings = append(part.Recordings, recording)
	}
	return parts
}
