package watch

import (
	"maps"
	"time"

	"taskdump/report"
)

// A cause is why a capture was taken or samples were kept.
type cause string

const (
	byDiagnosis cause = "diagnosis"
	byHealth    cause = "health"
	byRequest   cause = "request"
	byRoutine   cause = "routine"
	byRecheck   cause = "recheck" // of a fault that the samples do not show
	bySilence   cause = "no-answer"
	byEnd       cause = "ended"
)

// A suspicion is a reason for a full capture.
type suspicion struct {
	cause    cause
	id       string // of the finding, if it is about one
	severity report.Severity
	tasks    int
	seenIn   series // the samples that gave the finding
}

func (s suspicion) key() string { return string(s.cause) + " " + s.id }

// A patience remembers the suspicions that have had their capture, so that what a healthy process always
// shows costs it less and less. A suspicion that has become graver is a new one.
type patience struct {
	first, longest time.Duration
	tried          map[string]attempt
}

// hintFactor is how much longer a hint waits for its next capture than a warning does.
const hintFactor = 6

type attempt struct {
	severity report.Severity
	tasks    int
	times    int
	again    time.Time
}

// isNew reports whether a suspicion has not been looked into yet, or is graver than it was then.
func (p *patience) isNew(s suspicion) bool {
	last, tried := p.tried[s.key()]
	return !tried || s.severity > last.severity || s.tasks > 2*last.tasks
}

// isUnchecked reports whether a suspicion is a warning that no capture has dropped.
func (p *patience) isUnchecked(s suspicion) bool { return s.severity >= report.Warning && p.isNew(s) }

func (p *patience) isDue(s suspicion) bool {
	return p.isNew(s) || !time.Now().Before(p.tried[s.key()].again)
}

func (p *patience) note(all []suspicion) {
	now, noted := time.Now(), map[string]bool{}
	maps.DeleteFunc(p.tried, func(_ string, a attempt) bool { return now.Sub(a.again) > steps[len(steps)-1] })
	for _, s := range all {
		a := p.tried[s.key()]
		if s.severity > a.severity {
			a.severity, a.times = s.severity, 0
		}
		if a.severity == report.Info { // Any busy process gives hints.
			a.again = now.Add(hintFactor * doubled(p.first, a.times, p.longest))
		} else {
			a.again = now.Add(doubled(p.first, a.times, p.longest))
		}
		a.tasks = max(a.tasks, s.tasks)
		p.tried[s.key()], noted[s.key()] = a, true
	}
	for key := range noted { // Several series may give the same.
		a := p.tried[key]
		a.times++
		p.tried[key] = a
	}
}
