package watch

import (
	"cmp"
	"context"
	"slices"
	"time"

	"taskdump/internal/capture"
	"taskdump/report"
)

// confirm takes a full capture, which makes faults of the suspicions or drops them.
func (f *follower) confirm(ctx context.Context, due []suspicion) error {
	why, depth := gravest(due)
	if depth == capture.DumpsOnly { // It can wait for another turn, and so blocks neither samples nor what is urgent.
		if !f.w.capturing.TryAcquire(1) {
			return nil
		}
	} else if err := f.w.capturing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer f.w.capturing.Release(1)
	if why != byRoutine {
		f.log.Info("capturing", "cause", why)
	}
	// A watcher that is told to stop must still end the recording that it has started, and judge what came.
	watching := ctx
	ctx = context.WithoutCancel(ctx)
	taken, err := f.sampler.Capture(ctx, depth, watching.Done())
	f.lastCapture = time.Now()
	f.w.meter.captured(f.Service, why)
	var captured series
	for _, one := range taken {
		captured = append(captured, newSnapshot(one))
	}
	var found []sighting
	var whole *diagnosis
	if len(captured) > 0 {
		var judgeErr error
		whole, found, judgeErr = f.judge(ctx, captured)
		err = cmp.Or(err, judgeErr)
	}

	if err != nil {
		f.log.Warn("the capture is not whole", "error", err)
		if watching.Err() == nil || capture.IsGone(err) { // Otherwise the next watcher can check.
			found = f.addUnconfirmed(ctx, found, due, captured)
		}
	}
	f.patience.note(due)
	f.record(why, found, captured)
	// Only a whole capture can show that a fault has gone. If it comes back, it must not have to wait.
	if err == nil && f.w.ledger.update(f.Target, found) {
		clear(f.patience.tried)
	}
	f.suspicions = nil
	if len(found) == 0 && whole != nil && (why == byHealth || why == byRequest) {
		f.keep(why, whole)
	}
	return err
}

// gravest names the capture, and spares a process that is probably healthy the recorder and the collection.
func gravest(due []suspicion) (cause, capture.Depth) {
	depth, why := capture.DumpsOnly, byRoutine
	rank := []cause{byRoutine, byRecheck, byDiagnosis, byHealth, byRequest}
	for _, s := range due {
		if slices.Index(rank, s.cause) > slices.Index(rank, why) {
			why = s.cause
		}
		// Only a recording shows some faults, so a recheck without one would take them for gone.
		if s.cause != byRoutine && (s.cause != byDiagnosis || s.severity >= report.Warning) {
			depth = capture.Everything
		}
	}
	return why, depth
}

// judge diagnoses a capture, and then the trends that end in it. Profiles cannot tell a leak from
// more work, so where a capture shows single tasks and the samples do not, only earlier captures count.
func (f *follower) judge(ctx context.Context, captured series) (whole *diagnosis, found []sighting, err error) {
	if whole, err = f.w.diagnose(ctx, f.Name(), captured, true); err != nil {
		return nil, nil, err
	}
	found = addSightings(nil, whole, true)
	f.remember(f.captures, captured[len(captured)-1].withoutMeasurements())
	trends := f.captures.trends()
	if f.listsTasks || !whole.listsTasks {
		// The last sample may be of a stall that has ended since.
		taken, err := f.sampler.Sample(ctx)
		if err != nil {
			return whole, found, err
		}
		f.remember(f.samples, newSnapshot(taken))
		trends = append(f.samples.trends(), trends...)
	}
	for _, trend := range trends {
		d, err := f.w.diagnose(ctx, f.Name(), trend, true)
		if err != nil {
			return whole, found, err
		}
		found = addSightings(found, d, true)
	}
	return whole, found, nil
}

// addUnconfirmed lets the samples stand for a capture that could not be had: a process that hangs is often killed first.
func (f *follower) addUnconfirmed(ctx context.Context, found []sighting, suspicions []suspicion, captured series) []sighting {
	// The longer series tell more, and come later.
	for _, s := range slices.Backward(suspicions) {
		if !f.patience.isUnchecked(s) {
			continue
		}
		seenIn := s.seenIn
		if len(captured) > 1 { // What did come is later, and may show that it was only a busy moment.
			seenIn = slices.Concat(seenIn, captured)
		}
		if d, err := f.w.diagnose(ctx, f.Name(), seenIn, true); err == nil {
			found = addSightings(found, d, false)
		}
	}
	return found
}

// keepLastSamples is for a process that has ended or does not answer.
func (f *follower) keepLastSamples(ctx context.Context, why cause) {
	last := f.samples.last(fewestPoints)
	if len(last) == 0 || last[len(last)-1].time.Equal(f.lastKept) {
		return
	}
	f.lastKept = last[len(last)-1].time
	found := f.addUnconfirmed(ctx, nil, f.suspicions, nil)
	if f.suspicions = nil; len(found) > 0 {
		f.record(why, found, nil)
	} else if d, err := f.w.diagnose(ctx, f.Name(), last, true); err == nil {
		f.keep(why, d)
	}
}

// record tells the ledger, which asks for the evidence of the faults that are new.
func (f *follower) record(why cause, found []sighting, captured series) {
	f.w.ledger.see(f.Target, why, found, func(d *diagnosis) files { return f.evidence(d, captured) })
}

func (f *follower) keep(why cause, d *diagnosis) {
	f.w.ledger.keep(d.labelled(f.Target), why, f.evidence(d, nil))
}

// evidence is the report, the dumps that it was made of, and all the others that are at hand.
func (f *follower) evidence(d *diagnosis, captured series) files {
	content := d.dumps()
	others := slices.DeleteFunc(slices.Concat(f.samples.series, captured), func(s *snapshot) bool { return slices.Contains(d.series, s) })
	others.addTo(content, otherDumpsFolder)
	if err := content.addReports(d.Report); err != nil {
		f.log.Error("writing a report", "error", err)
	}
	return content
}
