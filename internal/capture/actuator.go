package capture

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/dustin/go-humanize"
)

// maxActuatorDelay is the longest that a dump may take before its pause is too dear to repeat.
const maxActuatorDelay = 2 * time.Second

// actuatorRest is how long a [Sampler] then leaves it alone.
const actuatorRest = time.Hour

// An actuator is Spring Boot's thread dump endpoint. It always walks the heap, as Thread.print -l does.
type actuator struct {
	*series
	client *client
	path   string

	delay time.Duration // until the last dump began to come, which is the most that it paused the JVM
	asked time.Time     // for that dump
}

func (a *actuator) snapshot(ctx context.Context, m *moment) error {
	if err := a.checkPause(ctx); err != nil {
		return err
	}
	a.say("asking for a Spring thread dump; each one pauses the JVM while it searches its heap for lock owners")
	r, began := request{path: a.path, accept: "application/json", timeout: a.Timeout}, time.Now()
	return a.client.get(ctx, r, func(body io.Reader) error {
		a.delay, a.asked = time.Since(began), began
		return m.saveIf("threaddump.json", body, a.path, `"threads"`)
	})
}

// checkPause fails if the last dump, or before the first one the heap's size, foretells a long pause.
func (a *actuator) checkPause(ctx context.Context) error {
	const ways = "--pid takes dumps without that, and --full overrides"
	switch {
	case a.Full:
	case a.delay > maxActuatorDelay && (a.depth != cheapest || time.Since(a.asked) < actuatorRest):
		return fmt.Errorf("a dump took %s, for which the search of its heap may have paused the JVM; %s", a.delay.Round(time.Second/10), ways)
	case a.delay == 0 || a.depth == cheapest: // Over days, a heap grows.
		heap, err := a.heap(ctx)
		if err == nil && heap > maxHeapWalk {
			return fmt.Errorf("an actuator's dump would pause the JVM to search %s of heap; %s", humanize.IBytes(heap), ways)
		} else if !errors.As(err, new(*refusal)) { // Not every actuator has metrics.
			return err
		}
	}
	return nil
}

func (a *actuator) heap(ctx context.Context) (bytes uint64, err error) {
	r := request{path: path.Join(path.Dir(a.path), "metrics/jvm.memory.used"), query: "tag=area:heap", accept: "application/json", timeout: a.Timeout}
	answer, err := a.client.bytes(ctx, r)
	if err != nil {
		return 0, err
	}
	var metric struct{ Measurements []struct{ Value float64 } }
	if json.Unmarshal(answer, &metric) != nil || len(metric.Measurements) == 0 {
		return 0, notDump(r.path)
	}
	return uint64(max(metric.Measurements[0].Value, 0)), nil
}

func (*actuator) watch(context.Context) error { return nil }

func (*actuator) finish(context.Context, *moment, ending) error { return nil }
