package capture

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/google/pprof/profile"
)

const (
	// A full dump stops the world while it prints every goroutine, and does so again each time that
	// its buffer proves too small. Past this many goroutines the pause is too long for a default.
	maxFullDump = 10_000

	// pprofCut is the size at which the runtime cuts a full dump, without a mark.
	pprofCut = 64 << 20

	fullDumpFile = "goroutines.txt"
)

// delayProfiles hold the waits that have ended. They are empty unless the program has switched them on.
var delayProfiles = [...]string{"mutex", "block"}

// A goServer is the handlers of net/http/pprof.
type goServer struct {
	*series
	client *client
	folder string

	large     bool // it stays so, since a series is best compared in one format
	watching  sync.WaitGroup
	stopWatch context.CancelFunc
	delays    [len(delayProfiles)]fetched
}

// A fetched is a protobuf profile, or the reason why there is none.
type fetched struct {
	data  []byte
	total int64 // of the first value of its samples: goroutines, or waits
	err   error
}

// snapshot counts the goroutines with a profile, which barely pauses the process, and then takes a
// full dump if that is safe. The profile is kept wherever the full dump is missing or cut.
func (g *goServer) snapshot(ctx context.Context, m *moment) error {
	counted := g.profile(ctx, "goroutine", 0)
	if counted.err != nil {
		return counted.err
	}
	keepProfile := func() error { return m.save("goroutine.pb.gz", bytes.NewReader(counted.data)) }
	if !g.large && !g.Full && counted.total > maxFullDump {
		g.large = true
		g.say("a full dump of %s goroutines would stop the process for too long, so taking profiles, which lack "+
			"wait times and lock addresses (--full overrides)", humanize.Comma(counted.total))
	}
	if g.large {
		return keepProfile()
	}
	g.say("taking full goroutine dumps; each one stops the Go process, for about 20 ms per 1,000 goroutines")
	r := request{path: path.Join(g.folder, "goroutine"), query: "debug=2", timeout: g.Timeout}
	if err := g.client.get(ctx, r, saveIf(m, fullDumpFile, r.path, "goroutine ")); err != nil {
		return errors.Join(err, keepProfile())
	}
	if info, err := os.Stat(m.path(fullDumpFile)); err == nil && info.Size() >= pprofCut {
		g.say("Go cuts a full dump at 64 MiB, so a profile is kept beside it")
		return keepProfile()
	}
	return nil
}

// profile fetches a protobuf profile. Given seconds, it holds only what happens in that time.
func (g *goServer) profile(ctx context.Context, name string, seconds int) fetched {
	r := request{path: path.Join(g.folder, name), timeout: g.Timeout + time.Duration(seconds)*time.Second}
	if seconds > 0 {
		r.query = fmt.Sprintf("seconds=%d", seconds)
	}
	data, err := g.client.bytes(ctx, r)
	if err != nil {
		return fetched{err: err}
	}
	total, ok := totalOf(data)
	if !ok {
		return fetched{err: notDump(r.path)}
	}
	return fetched{data: data, total: total}
}

// totalOf unpacks a profile itself, because package profile sets no limit on the unpacked size.
func totalOf(packed []byte) (total int64, ok bool) {
	var data bytes.Buffer
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil || copyAtMost(&data, unpacked, maxInMemory) != nil {
		return 0, false
	}
	p, err := profile.ParseUncompressed(data.Bytes())
	if err != nil || p.CheckValid() != nil || len(p.SampleType) == 0 {
		return 0, false
	}
	for _, sample := range p.Sample {
		total += sample.Value[0]
	}
	return total, true
}

func (g *goServer) watch(ctx context.Context) {
	ctx, g.stopWatch = context.WithCancel(ctx)
	seconds := int(math.Ceil(g.window().Seconds()))
	for i, name := range delayProfiles {
		g.watching.Go(func() { g.delays[i] = g.profile(ctx, name, seconds) })
	}
}

func (g *goServer) finish(ctx context.Context, last *moment, whole bool) {
	ctx, cancel := g.untilStopped(ctx)
	defer cancel()
	if whole {
		g.addLeaks(ctx, last)
	} else {
		cancel()
	}
	if g.stopWatch == nil {
		return
	}
	context.AfterFunc(ctx, g.stopWatch)
	g.watching.Wait()
	for i, delays := range g.delays {
		// An empty profile says nothing: it may be switched off.
		if delays.total > 0 || delays.err != nil && ctx.Err() == nil {
			g.keep(last, delayProfiles[i], delays)
		}
	}
}

// addLeaks adds the runtime's own proof of leaks, if this version of Go has it.
func (g *goServer) addLeaks(ctx context.Context, last *moment) {
	const name = "goroutineleak"
	index, err := g.client.bytes(ctx, request{path: strings.TrimSuffix(g.folder, "/") + "/", timeout: g.Timeout})
	if err == nil && bytes.Contains(index, []byte("href='"+name+"?")) {
		g.say("asking for the leak profile, which runs one garbage collection")
		g.keep(last, name, g.profile(ctx, name, 0))
	}
}

// keep saves a profile that the capture can do without.
func (g *goServer) keep(m *moment, name string, f fetched) {
	if f.err == nil {
		f.err = m.save(name+".pb.gz", bytes.NewReader(f.data))
	}
	if refused, ok := errors.AsType[*refusal](f.err); f.err != nil && (!ok || refused.status != http.StatusNotFound) {
		g.say("no %s profile: %v", name, f.err)
	}
}
