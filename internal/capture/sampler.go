package capture

import (
	"context"
	"time"
)

// A Sampler stays with one target for days. It is not safe for concurrent use.
type Sampler struct {
	sampling *series
	from     source // nil until the process has been reached, and after a failure
}

// NewSampler touches no process yet. The options are those of [Sampler.Capture].
func NewSampler(target Target, options Options) *Sampler {
	options.depth = cheapest
	return &Sampler{sampling: &series{Options: options, target: target}}
}

// Sample takes one snapshot by the cheapest means that is safe.
func (s *Sampler) Sample(ctx context.Context) (_ *Snapshot, err error) {
	if s.from == nil {
		if s.from, err = s.sampling.open(ctx); err != nil {
			return nil, err
		}
	}
	m := &moment{packed: &Snapshot{Time: time.Now()}}
	err = s.from.snapshot(ctx, m)
	// Another program may come to listen on the port. What was read of a Go program's tables is large, and soon read again.
	if _, isServer := s.from.(*server); IsGone(err) || !isServer && !isJVM(s.from) {
		s.Close()
	}
	return m.packed, err
}

func isJVM(from source) bool {
	_, is := from.(*jvm)
	return is
}

// Capture takes a series as [Run] does. If it fails, the snapshots are those that came until then.
// Closing stop ends it in good order.
func (s *Sampler) Capture(ctx context.Context, depth Depth, stop <-chan struct{}) ([]*Snapshot, error) {
	full := &series{Options: s.sampling.Options, target: s.sampling.target, process: s.sampling.process}
	full.depth, full.Stop = depth, stop
	result := full.run(ctx)
	s.sampling.process = full.process
	return full.packed[:result.Snapshots], result.Err
}

// Close drops the connection to a server. The next sample makes a new one.
func (s *Sampler) Close() {
	if server, ok := s.from.(*server); ok {
		server.client.http.CloseIdleConnections()
	}
	s.from = nil
}
