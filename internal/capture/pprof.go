package capture

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/google/pprof/profile"
)

const (
	// A full dump stops the world while it prints every goroutine, and does so again each time that
	// its buffer proves too small. Past this many goroutines the pauses can add up to half a second.
	maxFullDump = 10_000

	// pprofCut is the size at which the runtime cuts a full dump, without a mark.
	pprofCut = 64 << 20

	fullDumpFile = "goroutines.txt"
	leakProfile  = "goroutineleak"
)

// delayProfiles hold the waits that have ended. They are empty unless the program has switched them on.
var delayProfiles = [...]string{"mutex", "block"}

// A goServer is the handlers of net/http/pprof.
type goServer struct {
	*series
	client *client
	folder string

	large  bool // it stays so, since a series is best compared in one format
	before [len(delayProfiles)]*profile.Profile
}

// snapshot counts the goroutines with a profile, which barely pauses the process, and then takes a
// full dump if that is safe. The profile is kept wherever the full dump is missing or cut, and
// if it has labels, which the full dump mostly lacks.
func (g *goServer) snapshot(ctx context.Context, m *moment) error {
	counted, err := g.profile(ctx, "goroutine")
	if err != nil {
		return err
	}
	keepProfile := func() error { return saveProfile(m, "goroutine", counted) }
	if g.depth == cheapest {
		return keepProfile()
	}
	if goroutines := total(counted); !g.large && !g.Full && goroutines > maxFullDump {
		g.large = true
		g.say("a full dump of %s goroutines would stop the process for too long, so taking profiles, which lack "+
			"wait times and lock addresses (--full overrides)", humanize.Comma(goroutines))
	}
	if g.large {
		return keepProfile()
	}
	g.say("taking full goroutine dumps; each one stops the Go process, for about 30 ms per 1,000 goroutines")
	r := request{path: path.Join(g.folder, "goroutine"), query: "debug=2", timeout: g.Timeout}
	err = g.client.get(ctx, r, func(body io.Reader) error { return m.saveIf(fullDumpFile, &fullDump{body: body}, r.path, "goroutine ") })
	switch {
	case err == nil && hasLabels(counted):
		return keepProfile()
	case err == nil:
		return nil
	case errors.Is(err, errCutByGo):
		g.say("%v, so a profile is kept beside it", err)
		return keepProfile()
	case errors.As(err, new(*refusal)):
		g.large = true
		g.say("taking profiles in place of full dumps: %v", err)
		return keepProfile()
	}
	return cmp.Or(keepProfile(), err)
}

var errCutByGo = fmt.Errorf("the runtime cuts a full dump at %s", humanize.IBytes(pprofCut))

// A fullDump fails at its end if that is where the runtime has cut it.
type fullDump struct {
	body io.Reader
	size int
}

func (d *fullDump) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	if d.size += n; errors.Is(err, io.EOF) && d.size == pprofCut {
		err = errCutByGo
	}
	return n, err
}

// profile fetches a protobuf profile. It unpacks it itself, because package profile sets no limit on that.
func (g *goServer) profile(ctx context.Context, name string) (*profile.Profile, error) {
	r := request{path: path.Join(g.folder, name), timeout: g.Timeout}
	packed, err := g.client.bytes(ctx, r)
	if err != nil {
		return nil, err
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, notDump(r.path)
	}
	var data bytes.Buffer
	if err := copyAtMost(&data, unpacked, maxInMemory); err != nil {
		return nil, err
	}
	p, err := profile.ParseUncompressed(data.Bytes())
	if err != nil || p.CheckValid() != nil || len(p.SampleType) == 0 {
		return nil, notDump(r.path)
	}
	return p, nil
}

func saveProfile(m *moment, name string, p *profile.Profile) error {
	var packed bytes.Buffer
	if err := p.Write(&packed); err != nil {
		return err
	}
	return m.save(name+".pb.gz", &packed)
}

func hasLabels(p *profile.Profile) bool {
	return slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool { return len(s.Label) > 0 })
}

// total counts a profile's goroutines, or its waits.
func total(p *profile.Profile) (count int64) {
	for _, sample := range p.Sample {
		count += sample.Value[0]
	}
	return count
}

// watch notes the delays so far. The server would do the subtraction too, given ?seconds=, but only
// within its WriteTimeout, and the requests that wait for that would show in the dumps.
func (g *goServer) watch(ctx context.Context) error {
	ctx, cancel := g.untilStopped(ctx)
	defer cancel()
	clear(g.before[:]) // They may be of a process that has since restarted.
	for i, name := range delayProfiles {
		var err error
		if g.before[i], err = g.profile(ctx, name); g.givesUp(name, err) {
			break
		}
	}
	return nil
}

func (g *goServer) finish(ctx context.Context, last *moment, how ending) error {
	if how == failed || g.depth != Everything {
		return nil
	}
	ctx, cancel := g.untilStopped(ctx)
	defer cancel()
	for i, name := range delayProfiles {
		if g.before[i] != nil && g.givesUp(name, g.addDelays(ctx, last, name, g.before[i])) {
			return nil
		}
	}
	if how == completed { // Who has asked to stop does not want one more pause.
		g.givesUp(leakProfile, g.addLeaks(ctx, last))
	}
	return nil
}

// givesUp tells of the loss of a profile that the capture can do without, and reports whether to ask
// for no others. That a server does not offer one is no news.
func (g *goServer) givesUp(name string, err error) bool {
	if _, refused := errors.AsType[*refusal](err); err == nil || refused {
		return false
	}
	g.say("no %s profile: %v", name, err)
	return true
}

// addDelays saves the waits that have ended since before. If there are none it saves nothing, for the
// profile may be switched off.
func (g *goServer) addDelays(ctx context.Context, last *moment, name string, before *profile.Profile) error {
	after, err := g.profile(ctx, name)
	if err != nil {
		return err
	}
	before.Scale(-1)
	since, err := profile.Merge([]*profile.Profile{before, after})
	if err != nil || total(since) == 0 {
		return err
	}
	if slices.ContainsFunc(since.Sample, func(s *profile.Sample) bool { return s.Value[0] < 0 }) {
		return errors.New("its counts fell, so the process was restarted or the URL leads to several")
	}
	since.TimeNanos, since.DurationNanos = after.TimeNanos, after.TimeNanos-before.TimeNanos // As the runtime dates its own.
	return saveProfile(last, name, since)
}

// addLeaks saves the runtime's own proof of leaks, if this version of Go has it.
func (g *goServer) addLeaks(ctx context.Context, last *moment) error {
	index, err := g.client.bytes(ctx, request{path: strings.TrimSuffix(g.folder, "/") + "/", timeout: g.Timeout})
	if err != nil || !bytes.Contains(index, []byte("href='"+leakProfile+"?")) {
		return err
	}
	g.say("asking for the leak profile, which runs one garbage collection")
	leaks, err := g.profile(ctx, leakProfile)
	if err != nil {
		return err
	}
	return saveProfile(last, leakProfile, leaks)
}
