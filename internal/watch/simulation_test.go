package watch

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"taskdump/internal/capture"
	"taskdump/report"
	"taskdump/report/stored"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A crowd is goroutines with one stack, and ids that count up from first.
type crowd struct {
	state        string
	frames       []string // as "function file:line", innermost first; the last started them
	first, count int
}

var (
	leakFrames   = []string{"shop/lease.renew /src/shop/lease/lease.go:24", "shop/lease.Take /src/shop/lease/lease.go:12"}
	waiterFrames = []string{
		"internal/sync.runtime_SemacquireMutex /go/src/runtime/sema.go:95", "internal/sync.(*Mutex).lockSlow /go/src/internal/sync/mutex.go:149",
		"sync.(*Mutex).Lock /go/src/sync/mutex.go:46", "shop/stock.(*Store).Get /src/shop/stock/store.go:20", "main.handle /src/shop/main.go:50", "main.main /src/shop/main.go:28",
	}
	holderFrames = []string{
		"internal/poll.runtime_pollWait /go/src/runtime/netpoll.go:351", "internal/poll.(*FD).Read /go/src/internal/poll/fd_unix.go:165", "net.(*conn).Read /go/src/net/net.go:196",
		"shop/stock.(*Store).Refresh /src/shop/stock/store.go:41", "main.refresh /src/shop/main.go:60", "main.main /src/shop/main.go:27",
	}
	requestFrames = []string{"shop/quote.Fetch /src/shop/quote/quote.go:33", "main.handle /src/shop/main.go:52", "main.main /src/shop/main.go:28"}
)

func healthy(time.Duration) []crowd { return nil }

func stalled(time.Duration) []crowd {
	return []crowd{{"IO wait", holderFrames, 50, 1}, {"sync.Mutex.Lock", waiterFrames, 100, 60}}
}

// leaking leaves a goroutine behind in each period, in a wait that idle workers share.
func leaking(period time.Duration) func(time.Duration) []crowd {
	return func(age time.Duration) []crowd { return []crowd{{"select", leakFrames, 1000, int(age / period)}} }
}

// A process is a simulated Go server. Its samples are profiles and its captures full dumps, as a real one's are.
type process struct {
	mutex    sync.Mutex
	tasks    func(age time.Duration) []crowd
	since    time.Time
	err      error // of all requests
	dies     bool  // at the next capture
	slowness time.Duration
	release  string // as go install leaves it in the path of main

	samples, captures atomic.Int64
}

func (p *process) become(tasks func(time.Duration) []crowd) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.tasks, p.since, p.err = tasks, time.Now(), nil
}

func (p *process) change(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	change()
}

func (p *process) kill() { p.change(func() { p.err = syscall.ECONNREFUSED }) }

func (p *process) Sample(context.Context) (*capture.Snapshot, error) {
	p.samples.Add(1)
	return p.snapshot(writeProfile)
}

func (p *process) Capture(_ context.Context, _ capture.Depth, _ <-chan struct{}) (all []*capture.Snapshot, err error) {
	p.captures.Add(1)
	p.change(func() {
		if p.dies {
			p.dies, p.err = false, syscall.ECONNREFUSED
		}
	})
	for i := range 3 {
		if i > 0 {
			time.Sleep(5 * time.Second)
		}
		one, err := p.snapshot(writeFullDump)
		if err != nil {
			return all, err
		}
		all = append(all, one)
	}
	return all, nil
}

func (*process) Close() {}

var testPackers = sync.Pool{New: func() any { packer, _ := gzip.NewWriterLevel(nil, gzip.HuffmanOnly); return packer }}

func (p *process) snapshot(write func(io.Writer, []crowd)) (*capture.Snapshot, error) {
	p.mutex.Lock()
	mainFrames := []string{"main.main /src/shop/main.go:30"}
	if p.release != "" {
		mainFrames[0] = "main.main /go/pkg/mod/example.com/shop@" + p.release + "/main.go:30"
	}
	crowds, err, slowness := append(p.tasks(time.Since(p.since)), crowd{"chan receive", mainFrames, 1, 1}), p.err, p.slowness
	p.mutex.Unlock()
	at := time.Now()
	if time.Sleep(slowness); err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	packer := testPackers.Get().(*gzip.Writer)
	defer testPackers.Put(packer)
	packer.Reset(&packed)
	write(packer, crowds)
	err = packer.Close()
	return &capture.Snapshot{Time: at, Files: []capture.File{{Name: "goroutines.txt.gz", Data: packed.Bytes()}}}, err
}

// split returns the frames that a crowd runs, and the one that started it.
func (c crowd) split() (frames []string, creator string) {
	if last := len(c.frames) - 1; last > 0 {
		return c.frames[:last], c.frames[last]
	}
	return c.frames, ""
}

func writeProfile(w io.Writer, crowds []crowd) {
	total := 0
	for _, c := range crowds {
		total += c.count
	}
	fmt.Fprintf(w, "goroutine profile: total %d\n", total)
	for i, c := range crowds {
		if frames, _ := c.split(); c.count > 0 {
			fmt.Fprintf(w, "%d @ 0x%x\n", c.count, 0x401000+i)
			for _, frame := range frames {
				fmt.Fprintf(w, "#\t0x401000\t%s\n", strings.Replace(frame, " ", "+0x1d\t", 1))
			}
			fmt.Fprintln(w)
		}
	}
}

func writeFullDump(w io.Writer, crowds []crowd) {
	for _, c := range crowds {
		frames, creator := c.split()
		for id := c.first; id < c.first+c.count; id++ {
			fmt.Fprintf(w, "goroutine %d [%s]:\n", id, c.state)
			for _, frame := range frames {
				fmt.Fprintf(w, "%s +0x1d\n", strings.Replace(frame, " ", "(...)\n\t", 1))
			}
			if creator != "" {
				fmt.Fprintf(w, "created by %s +0x1d\n", strings.Replace(creator, " ", " in goroutine 1\n\t", 1))
			}
			fmt.Fprintln(w)
		}
	}
}

// A rig runs a watcher over simulated instances of the service shop. In a synctest bubble, days pass in seconds.
type rig struct {
	testing.TB
	*Watcher
	config    Config
	processes []*process
	diskFull  atomic.Bool
	stop      func()
}

func newRig(t testing.TB, instances int) *rig {
	r := &rig{TB: t, config: Config{
		Service: "shop", Every: DefaultEvery, Dir: t.TempDir(), MaxDisk: MinDisk, Capture: capture.Options{Timeout: time.Minute},
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}}
	all, err := capture.URL("shop:6060")
	check(t, err)
	var targets []capture.Target
	for i := range instances {
		targets = append(targets, all.At(netip.AddrFrom4([4]byte{127, 0, 0, byte(i + 1)})))
		r.processes = append(r.processes, &process{tasks: healthy, since: time.Now()})
	}
	r.config.Sources = []Source{URLs(targets)}
	return r
}

func (r *rig) start() *rig {
	w, err := open(r.config)
	check(r, err)
	if len(r.processes) > 0 {
		w.newSampler = func(t capture.Target, _ capture.Options) sampler {
			return r.processes[netip.MustParseAddr(t.Host()).As4()[3]-1]
		}
	}
	w.disk.writeFile = func(name string, data []byte, _ bool) error {
		if r.diskFull.Load() {
			return syscall.ENOSPC
		}
		return writeFile(name, data, false)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { w.run(ctx) })
	r.Watcher, r.stop = w, func() { cancel(); running.Wait() }
	r.Cleanup(r.stop)
	return r
}

func (r *rig) folders(parent string) []string {
	folders, err := filepath.Glob(filepath.Join(r.config.Dir, parent, "*"))
	check(r, err)
	return folders
}

// onlyIncident reads what a user would find on the disk.
func (r *rig) onlyIncident() (folder string, first *fault, diagnosed *report.Report) {
	r.Helper()
	folders := r.folders(incidentsFolder)
	if len(folders) != 1 {
		r.Fatalf("incidents: %q", folders)
	}
	kept, err := readRecord(folders[0])
	if check(r, err); len(kept.Faults) != 1 {
		r.Fatalf("faults: %s", kept.encode())
	}
	file, err := os.Open(filepath.Join(folders[0], jsonFile))
	check(r, err)
	defer file.Close()
	diagnosed, err = stored.Decode(file)
	check(r, err)
	return folders[0], kept.Faults[0], diagnosed
}

func (r *rig) wantMetric(line string) {
	r.Helper()
	var text strings.Builder
	if r.writeMetrics(&text); !strings.Contains(text.String(), "\ntaskdump_watch_"+line+"\n") {
		r.Errorf("no %s in:\n%s", line, &text)
	}
}
