// Package watch is "taskdump watch": it samples running processes for days, and makes one incident of each new fault.
//
//	discovery → a follower for each target → the ledger of incidents → disk, server and Alertmanager
//
// It judges nothing itself: every suspicion and every fault is a finding of package report. All that it
// takes is in memory first, so a full disk delays only the saving.
package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"taskdump/internal/capture"
	"taskdump/internal/upload"
	"taskdump/report"
)

// Config is all that a watcher is told.
type Config struct {
	Sources []Source
	Service string // for the targets whose source names none
	Release string // likewise
	Health  *capture.HealthURL

	Every    time.Duration   // between samples
	Capture  capture.Options // for a full capture
	Analysis report.Options

	Dir     string
	MaxDisk int64

	Addr          string
	Token         string         // empty for none, which is allowed on loopback only
	Server        *upload.Client // nil for no uploads
	Alertmanagers []*url.URL
	Log           *slog.Logger
}

// How much goes on at once, however many targets there are. That bounds the memory, and keeps a
// fault of a whole fleet from having all its instances paused together.
const (
	maxDiagnoses = 2
	maxCaptures  = 4
)

// lastDelivery is how long a watcher that was told to stop tries to pass on what it still has.
const lastDelivery = 10 * time.Second

// A Watcher has its folder locked and has read the incidents there.
type Watcher struct {
	Config
	disk   *disk
	ledger *ledger
	meter  *meter
	url    string // of its own listener

	diagnosing, capturing *semaphore.Weighted
	newSampler            func(capture.Target, capture.Options) sampler

	mutex     sync.Mutex
	followers map[string]*follower // by their targets' keys
}

// A sampler is a [capture.Sampler].
type sampler interface {
	Sample(context.Context) (*capture.Snapshot, error)
	Capture(ctx context.Context, depth capture.Depth, stop <-chan struct{}) ([]*capture.Snapshot, error)
	Close()
}

// Run watches until ctx ends. It fails only at the start.
func Run(ctx context.Context, config Config) error {
	listener, err := listen(config)
	if err != nil {
		return err
	}
	w, err := open(config)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer w.serve(listener)()
	w.Log.Info("listening on "+w.url, "out", w.Dir)
	w.run(ctx)
	return nil
}

func open(config Config) (*Watcher, error) {
	d, err := openDisk(config.Dir, config.MaxDisk, config.Log)
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	return &Watcher{
		Config: config, disk: d, ledger: openLedger(d, config), meter: newMeter(), followers: map[string]*follower{},
		diagnosing: semaphore.NewWeighted(maxDiagnoses), capturing: semaphore.NewWeighted(maxCaptures),
		newSampler: func(t capture.Target, o capture.Options) sampler { return capture.NewSampler(t, o) },
	}, nil
}

func (w *Watcher) run(ctx context.Context) {
	defer w.disk.close()
	// Deliveries outlive the followers, whose last captures they may have to pass on.
	delivering, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	followersDone := make(chan struct{})
	var deliveries, followers sync.WaitGroup
	for _, deliver := range w.deliveries() {
		deliveries.Go(func() { w.repeat(delivering, followersDone, deliver) })
	}

	found := newDiscovery(w.Config, w.meter)
	for tick := time.Tick(w.Every); ctx.Err() == nil; {
		targets, complete := found.targets(ctx)
		w.follow(ctx, targets, &followers)
		if complete {
			w.ledger.keepOnly(targets)
			w.disk.sweepHistories(w.following())
		}
		w.ledger.tidy()
		select {
		case <-tick:
		case <-ctx.Done():
		}
	}
	followers.Wait()
	close(followersDone)
	defer time.AfterFunc(lastDelivery, giveUp).Stop()
	deliveries.Wait()
	w.ledger.tidy()
}

// follow starts a follower for each new target, and tells those whose target has left.
func (w *Watcher) follow(ctx context.Context, targets map[string]Target, running *sync.WaitGroup) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if ctx.Err() != nil {
		return
	}
	for key, f := range w.followers {
		if target, stays := targets[key]; !stays || target.Service != f.Service || target.Release != f.Release {
			f.leave()
		}
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(targets)), func(key string) bool { return w.followers[key] != nil })
	for i, key := range keys {
		f := newFollower(w, targets[key])
		w.followers[key] = f
		running.Go(func() {
			f.run(ctx, w.Every*time.Duration(i)/time.Duration(len(keys))) // They take turns.
			w.mutex.Lock()
			defer w.mutex.Unlock()
			delete(w.followers, key)
		})
	}
}

// following returns the followers in the order of their targets' names.
func (w *Watcher) following() []*follower {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.SortedFunc(maps.Values(w.followers), func(a, b *follower) int { return cmp.Compare(a.Name(), b.Name()) })
}

// A complaint logs a failure when it begins and when it ends, and not each time in between.
type complaint struct{ failing bool }

func (c *complaint) note(log *slog.Logger, what string, err error) {
	if err != nil && !c.failing {
		log.Warn(what+" fails", "error", err)
	} else if err == nil && c.failing {
		log.Info(what + " works again")
	}
	c.failing = err != nil
}
