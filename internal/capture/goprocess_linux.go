package capture

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"taskdump/parse/memory"
	"taskdump/parse/memory/inspect"
)

// A goProcess is a Go program on this machine, which is read from its memory and notices nothing.
type goProcess struct {
	unwatched
	*series
	process *process
	program *inspect.Program
}

// openLocal finds out what a pid is, and how to capture it.
func openLocal(ctx context.Context, s *series) (source, error) {
	p, err := s.findProcess()
	if err != nil {
		return nil, err
	}
	if p.library != "" {
		return attach(ctx, s, p)
	}
	segments, err := p.writableSegments()
	if err != nil {
		return nil, err
	}
	program, err := inspect.Open(&liveSpace{process: p}, segments)
	if errors.Is(err, inspect.ErrNotGo) {
		return nil, errors.New("this is not a JVM or a Go program, so it was left alone")
	} else if unsupported := p.checkMachine(); unsupported != nil {
		return nil, unsupported
	} else if err != nil {
		return nil, err
	}
	return &goProcess{series: s, process: p, program: program}, nil
}

// findProcess keeps to a JVM that an earlier series found, since that remembers whether it was signalled.
func (s *series) findProcess() (_ *process, err error) {
	if t := s.target; t.started != "" && (&process{pid: t.pid, started: t.started}).hasEnded() {
		return nil, errGone
	}
	if s.process == nil || !s.process.signalled {
		s.process, err = findProcess(s.target.pid)
	}
	return s.process, err
}

// writableSegments returns the data of the executable, and then that of the libraries. A file that the program
// has mapped for itself is never read.
func (p *process) writableSegments() ([]inspect.Range, error) {
	proc, err := procfs.NewProc(p.pid)
	if err != nil {
		return nil, err
	}
	mappings, err := proc.ProcMaps()
	var segments []inspect.Range
	var programs []uint64
	for _, m := range mappings {
		switch {
		case m.Inode == 0 || m.Perms.Shared:
		case m.Perms.Execute:
			programs = append(programs, m.Inode)
		case m.Perms.Write && slices.Contains(programs, m.Inode):
			segments = append(segments, inspect.Range{Start: uint64(m.StartAddr), End: uint64(m.EndAddr)})
		}
	}
	return segments, err
}

func (p *process) checkMachine() error {
	if executable, err := elf.Open(p.file("exe")); err == nil {
		defer func() { _ = executable.Close() }() // Nothing was written.
		return inspect.CheckMachine(executable.Machine)
	}
	if runtime.GOARCH == "arm64" {
		return inspect.CheckMachine(elf.EM_AARCH64)
	}
	return nil
}

func (g *goProcess) snapshot(ctx context.Context, m *moment) error {
	var file *memory.File
	began := time.Now()
	err := within(ctx, g.Timeout, func(ctx context.Context) (err error) {
		file, err = g.program.Read(ctx, g.process.clock())
		return err
	})
	if g.process.hasEnded() { // Its pid may be another's by now.
		return errGone
	} else if err != nil {
		return err
	}
	file.PID, file.Time = g.process.pid, began.UTC()
	g.addPeers(file)
	return m.saveMemory(file)
}

func (g *goProcess) addPeers(file *memory.File) {
	sockets := &socketTable{process: g.process}
	for i := range file.Goroutines {
		if socket := file.Goroutines[i].Socket; socket != nil {
			if err := sockets.describe(socket); err != nil {
				g.say("no peers of sockets: %v", err)
				return
			}
		}
	}
}

// clock returns the process's monotonic time, which differs from ours in another time namespace.
func (p *process) clock() time.Duration {
	var now unix.Timespec
	if unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) != nil {
		return 0
	}
	return time.Duration(now.Nano()) + clockOffset(p.file("timens_offsets")) - clockOffset("/proc/self/timens_offsets")
}

func clockOffset(file string) time.Duration {
	offsets, _ := os.ReadFile(file) // Older kernels have no such namespaces.
	_, rest, _ := strings.Cut(string(offsets), "monotonic")
	if fields := strings.Fields(rest); len(fields) > 0 {
		seconds, _ := strconv.ParseInt(fields[0], 10, 64)
		return time.Duration(seconds) * time.Second
	}
	return 0
}

func (p *process) forbidden() error {
	return fmt.Errorf("no permission to inspect this process of user %d; run taskdump with sudo, or in Kubernetes from "+
		"kubectl debug --profile=general --target=CONTAINER; or, for Go, name the URL of its pprof server", p.uid)
}
