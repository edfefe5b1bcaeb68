package intake

import (
	"context"
	"net/http"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"taskdump/internal/server/refusal"
)

// A pool lets a few uploads be analysed, lets some more wait, and turns the rest away.
// One that waits is not read from, so it costs a socket and its head.
type pool struct {
	limits Limits

	places  chan struct{} // every upload in hand
	workers chan struct{} // those being analysed
	streams chan struct{} // those of them that are still arriving, which leave one worker for the others

	mutex   sync.Mutex
	running []*job // the oldest first
}

type job struct{ cancel context.CancelCauseFunc }

func newPool(limits Limits) *pool {
	return &pool{
		limits:  limits,
		places:  make(chan struct{}, limits.Workers+limits.Queue),
		workers: make(chan struct{}, limits.Workers),
		streams: make(chan struct{}, max(limits.Workers-1, 1)),
	}
}

func (p *pool) enter() (leave func(), err error) {
	select {
	case p.places <- struct{}{}:
		return func() { <-p.places }, nil
	default:
		return nil, refusal.Busy(http.StatusTooManyRequests, "too many uploads are waiting")
	}
}

// start waits for a worker. The context that it returns ends when the job passes a limit.
func (p *pool) start(parent context.Context, arrived bool) (ctx context.Context, done func(), err error) {
	needs := []chan struct{}{p.streams, p.workers}
	if arrived {
		needs = needs[1:]
	}
	release := func(held []chan struct{}) {
		for _, slots := range held {
			<-slots
		}
	}
	waited := time.After(p.limits.Wait)
	for i, slots := range needs {
		select {
		case slots <- struct{}{}:
			continue
		case <-waited:
			err = refusal.Busy(http.StatusServiceUnavailable, "every worker is busy")
		case <-parent.Done():
			err = parent.Err()
		}
		release(needs[:i])
		return nil, nil, err
	}

	ctx, cancel := context.WithCancelCause(parent)
	j := &job{cancel}
	p.mutex.Lock()
	p.running = append(p.running, j)
	p.mutex.Unlock()
	go p.watch(ctx, j)
	return ctx, func() {
		cancel(nil)
		p.mutex.Lock()
		p.running = slices.DeleteFunc(p.running, func(other *job) bool { return other == j })
		p.mutex.Unlock()
		release(needs)
	}, nil
}

// watch ends a job that runs too long or fills the heap, as a small archive that expands without
// end would. Memory cannot be told by owner, so the oldest job is taken for the largest.
func (p *pool) watch(ctx context.Context, j *job) {
	overdue, tick := time.After(p.limits.Work), time.Tick(100*time.Millisecond)
	for {
		select {
		case <-ctx.Done():
			return
		case <-overdue:
			j.cancel(refusal.New(http.StatusRequestEntityTooLarge, "the upload and its analysis took more than %s; %s", p.limits.Work, refusal.AnalyseLocally))
		case <-tick:
			if oldest, alone := p.rank(j); oldest && p.pastMemory() {
				j.cancel(p.outOfMemory(alone))
			}
		}
	}
}

func (p *pool) rank(j *job) (oldest, alone bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Index(p.running, j) == 0, len(p.running) == 1
}

func (p *pool) pastMemory() bool {
	past := func() bool {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64() > p.limits.Memory
	}
	if !past() {
		return false
	}
	runtime.GC() // The figure is that of the last collection, and may count a job that has ended.
	return past()
}

func (p *pool) outOfMemory(alone bool) error {
	if !alone {
		return refusal.Busy(http.StatusServiceUnavailable, "the server is short of memory")
	}
	return refusal.New(http.StatusRequestEntityTooLarge,
		"the analysis needs more than the server's limit of %s of memory (--max-memory); %s", humanize.IBytes(p.limits.Memory), refusal.AnalyseLocally)
}
