package watch

import "time"

// Times that follow the pace, as numbers of [Config.Every]. By default that is 15 s.
const (
	// sampleShare is one part in how many a sample may last. That is 100 ms, or 0.67% of a core.
	sampleShare   = 150
	longestPause  = 40  // between the samples of a target that is slow or does not answer
	restTurns     = 2   // after a full capture
	firstRetry    = 4   // before a suspicion that was dropped starts another; it doubles each time
	longestRetry  = 240 // the same at most
	routineTurns  = 40  // between the routine captures of a small Go server
	startupTurns  = 4   // for which a health URL that has never passed may fail
	resolveTurns  = 20  // for which a fault is gone before it counts as resolved
	reminderTurns = 4   // between the repetitions of a firing alert
	expiryTurns   = 120 // after which Alertmanager ends an alert of a watcher that has fallen silent
)

func (c Config) turns(n int) time.Duration { return time.Duration(n) * c.Every }

// A pace says how long to wait for the next sample.
type pace struct {
	every    time.Duration
	lastTook time.Duration
	failures int
}

// answered goes by the faster of the last two samples, since one may be slow by chance.
func (p *pace) answered(took time.Duration) time.Duration {
	cost := min(took, p.lastTook)
	p.lastTook, p.failures = took, 0
	// Who asks for a faster pace than the default accepts a greater share.
	pause := float64(cost) * sampleShare * min(float64(p.every)/float64(DefaultEvery), 1)
	return min(max(p.every, time.Duration(pause)), longestPause*p.every)
}

// failed doubles the pause, so that requests do not pile up in a target that does not answer them.
func (p *pace) failed() time.Duration {
	p.failures++
	return doubled(p.every, p.failures-1, longestPause*p.every)
}

// DefaultEvery is the pace for which the costs are stated.
const DefaultEvery = 15 * time.Second

func doubled(first time.Duration, times int, most time.Duration) time.Duration {
	for ; times > 0 && first < most; times-- {
		first *= 2
	}
	return min(first, most)
}
