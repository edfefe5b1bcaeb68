package watch

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"taskdump/internal/capture"
	"taskdump/report"
)

// maxRoutineTasks is the most goroutines of a server that gets full dumps without a suspicion. Each stops it for 10 to 30 ms.
const maxRoutineTasks = 1000

// A follower watches one target. Only its own goroutine touches the process, so it is never asked for two things at once.
type follower struct {
	Target
	key     string
	w       *Watcher
	log     *slog.Logger
	sampler sampler

	samples  *history
	captures *history // the last snapshot of each, which may show what samples cannot
	pace     pace
	patience patience

	nextSample  time.Time
	lastCapture time.Time             // when it ended
	diagnosed   [len(steps)]time.Time // when the samples at each step last were
	suspicions  []suspicion           // from the newest sample
	lastKept    time.Time             // of the newest sample that has been kept outside the history
	listsTasks  bool                  // the samples do

	sampling, checking complaint
	wasHealthy         bool
	unhealthyTurns     int

	left     chan struct{}
	leave    func()
	done     chan struct{}
	asked    atomic.Bool       // for a capture, once the rest after the last is over
	requests chan chan<- error // for a capture at once; each is told how that went
	gauges   targetGauges
}

func newFollower(w *Watcher, target Target) *follower {
	f := &follower{
		Target: target, key: target.Key(), w: w, log: w.Log.With("target", target.Name()), pace: pace{every: w.Every},
		patience: patience{w.turns(firstRetry), w.turns(longestRetry), map[string]attempt{}},
		left:     make(chan struct{}), done: make(chan struct{}), requests: make(chan chan<- error),
	}
	f.leave = sync.OnceFunc(func() { close(f.left) })
	options := w.Capture
	options.Say = func(_, message string) { f.log.Info(message) }
	f.sampler = w.newSampler(target.Target, options)
	return f
}

func (f *follower) run(ctx context.Context, delay time.Duration) {
	defer close(f.done)
	defer f.sampler.Close()
	f.samples = openHistory(f.w.disk, f.w.disk.path(historyFolder, f.key, "samples"))
	f.captures = openHistory(f.w.disk, f.w.disk.path(historyFolder, f.key, "captures"))
	f.log.Info("watching", "service", f.Service)
	f.resume(ctx)
	for next := time.Now().Add(delay); ; {
		select {
		case <-time.After(time.Until(next)):
			began := time.Now()
			f.turn(ctx, began)
			// After a long turn, the process still gets half of one to itself.
			next = time.Now().Add(max(f.w.Every-time.Since(began), f.w.Every/2))
		case answer := <-f.requests:
			answer <- f.confirm(ctx, append(slices.Clone(f.suspicions), suspicion{cause: byRequest}))
		case <-f.left:
			f.log.Info("no longer watching")
			f.end(ctx)
			return
		case <-ctx.Done():
			f.lookBack(context.WithoutCancel(ctx))
			return
		}
	}
}

// lookBack is for a watcher that stops with a warning unchecked. A sidecar is stopped just after its process, and has no successor.
func (f *follower) lookBack(ctx context.Context) {
	if slices.ContainsFunc(f.suspicions, f.patience.isUnchecked) {
		if _, err := f.sampler.Sample(ctx); capture.IsGone(err) {
			f.keepLastSamples(ctx, byEnd)
		}
	}
}

// resume looks at the last samples of an earlier watcher, which may have been killed before it could confirm them.
func (f *follower) resume(ctx context.Context) {
	if all := f.samples.series; len(all) > 0 {
		for i := range f.diagnosed {
			f.diagnosed[i] = all[len(all)-1].time
		}
		_ = f.suspect(ctx) // A sample that was cut by the kill shows nothing.
	}
}

func (f *follower) turn(ctx context.Context, now time.Time) {
	unhealthy := f.isUnhealthy(ctx)
	if !now.Add(f.w.Every / 2).Before(f.nextSample) {
		f.sample(ctx, now)
	}
	if f.sampling.failing || f.isResting() || ctx.Err() != nil {
		return
	}
	due := slices.Clone(f.suspicions)
	if unhealthy {
		due = append(due, suspicion{cause: byHealth})
	}
	due = slices.DeleteFunc(due, func(s suspicion) bool { return !f.patience.isDue(s) })
	if f.asked.Swap(false) {
		due = append(due, suspicion{cause: byRequest})
	}
	// A profile has no ids or ages, so it cannot show that a few goroutines are stuck.
	if !f.listsTasks && f.gauges.tasks.Load() <= maxRoutineTasks && len(f.samples.series) >= fewestPoints && time.Since(f.lastCapture) >= f.w.turns(routineTurns) {
		due = append(due, suspicion{cause: byRoutine})
	}
	if len(due) > 0 {
		_ = f.confirm(ctx, due) // It has been logged.
	}
}

func (f *follower) isResting() bool {
	return time.Since(f.lastCapture) < restTurns*time.Duration(f.gauges.pause.Load())
}

func (f *follower) isUnhealthy(ctx context.Context) bool {
	if f.w.Health == nil {
		return false
	}
	err := f.w.Health.Check(ctx, f.Target.Target, f.w.Capture.Header, min(f.w.Capture.Timeout, healthTimeout))
	if ctx.Err() != nil {
		return false
	}
	f.checking.note(f.log, "the health URL", err)
	f.gauges.unhealthy.Store(err != nil)
	if err == nil {
		f.wasHealthy, f.unhealthyTurns = true, 0
		return false
	}
	f.unhealthyTurns++
	return f.wasHealthy || f.unhealthyTurns > startupTurns
}

// healthTimeout leaves time for a capture before a liveness probe has the process killed.
const healthTimeout = 5 * time.Second

func (f *follower) sample(ctx context.Context, turn time.Time) {
	began := time.Now()
	taken, err := f.sampler.Sample(ctx)
	took := time.Since(began)
	if err == nil {
		f.remember(f.samples, newSnapshot(taken))
		err = f.suspect(ctx)
	}
	if ctx.Err() != nil {
		return
	}
	f.sampling.note(f.log, "sampling", err)
	pause := f.w.Every
	switch {
	case err == nil:
		pause = f.pace.answered(took)
	case capture.IsGone(err):
		f.end(ctx)
	default:
		pause = f.pace.failed()
		f.keepLastSamples(ctx, bySilence)
	}
	f.nextSample = turn.Add(pause)
	f.gauges.up.Store(err == nil)
	f.gauges.pause.Store(int64(pause))
}

// remember gives each target an equal share, of which its samples get the most.
func (f *follower) remember(h *history, s *snapshot) {
	const capturesPart = 4
	f.w.mutex.Lock()
	targets := int64(len(f.w.followers))
	f.w.mutex.Unlock()
	const ownFolders = 3 * block
	share := func(all int64) int64 {
		if all = all/targets - ownFolders; h == f.captures {
			return all / capturesPart
		}
		return all - all/capturesPart
	}
	h.add(s, share(f.w.disk.forHistories()), share(maxUnsaved))
	f.gauges.saved.Store(f.samples.saved() + f.captures.saved())
}

// suspect diagnoses the newest sample alone, the last few, and those at each step that has a new one.
func (f *follower) suspect(ctx context.Context) error {
	all := f.samples.series
	looks := []series{all.last(1)}
	if len(all) > 1 {
		looks = append(looks, all.last(fewestPoints))
	}
	recent, newest := len(looks), all[len(all)-1].time
	for i, step := range steps {
		if trend := all.trend(step); trend != nil && !f.isResting() && !samePeriod(f.diagnosed[i], newest, step) {
			looks, f.diagnosed[i] = append(looks, trend), newest
		}
	}

	held := f.w.ledger.heldBy(f.Target)
	shown := map[string]bool{}
	f.suspicions = nil
	for i, look := range looks {
		d, err := f.w.diagnose(ctx, f.Name(), look, false)
		if err != nil {
			return err
		}
		findings := d.present
		if i == 0 {
			f.listsTasks, findings = d.listsTasks, d.faults() // Any busy moment gives a hint.
			f.gauges.tasks.Store(int64(d.tasks))
		}
		for _, finding := range findings {
			if known := match(held, finding, nil, d.present); known != nil {
				shown[known.ID] = shown[known.ID] || i < recent && finding.Severity >= report.Warning
				if finding.Severity <= known.Severity {
					continue
				}
			}
			f.suspicions = append(f.suspicions, suspicion{byDiagnosis, finding.ID, finding.Severity, finding.Tasks, look})
		}
	}
	for _, known := range held {
		if !shown[known.ID] {
			f.suspicions = append(f.suspicions, suspicion{cause: byRecheck, id: known.ID})
		}
	}
	return nil
}

// end is for a process that is gone. What comes next under its name starts afresh.
func (f *follower) end(ctx context.Context) {
	if f.keepLastSamples(ctx, byEnd); ctx.Err() != nil {
		return
	}
	f.w.ledger.update(f.Target, nil)
	f.w.disk.remove(f.w.disk.path(historyFolder, f.key))
	f.samples.series, f.captures.series, f.suspicions = nil, nil, nil
	f.pace, f.lastCapture, f.wasHealthy, f.unhealthyTurns = pace{every: f.w.Every}, time.Time{}, false, 0
	clear(f.patience.tried)
	f.gauges.saved.Store(0)
}
