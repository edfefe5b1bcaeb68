package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"taskdump/internal/capture"
)

// A Target is a process to watch.
type Target struct {
	capture.Target
	Service, Release string

	fallback string // the service, if neither its source nor the user names one
}

// A Source says which targets there are now. If it fails, those that it gave last stay.
type Source func(context.Context) ([]Target, error)

// URLs is the source of targets that the user has named. Each is a service of its own.
func URLs(named []capture.Target) Source {
	var targets []Target
	for _, target := range capture.Distinct(named) {
		targets = append(targets, Target{Target: target, fallback: target.Name()})
	}
	return func(context.Context) ([]Target, error) { return targets, nil }
}

// DNS is the source of one target for each address of a URL's host, such as a headless Service.
func DNS(all capture.Target, resolver *net.Resolver) Source {
	return func(ctx context.Context) ([]Target, error) {
		addresses, err := resolver.LookupNetIP(ctx, "ip", all.Host())
		if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound {
			return nil, fmt.Errorf("%w: %s has no address", errMissing, all.Host())
		}
		// A pod with an address of each family is still one process.
		isV4 := func(address netip.Addr) bool { return address.Unmap().Is4() }
		anyV4 := slices.ContainsFunc(addresses, isV4)
		var targets []Target
		for _, address := range addresses {
			if isV4(address) == anyV4 {
				targets = append(targets, Target{Target: all.At(address), fallback: all.Host()})
			}
		}
		return targets, err
	}
}

// errMissing is worth a warning, but is no failure: the source knows that the targets have left.
var errMissing = errors.New("missing")

// File is the source of the targets in a file_sd file of Prometheus, which is JSON or YAML.
func File(name string) Source {
	return func(context.Context) ([]Target, error) {
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		var groups []struct {
			Targets []string
			Labels  map[string]string
		}
		// The decoder's errors quote the file, which may hold a password. An empty file is one that is being written.
		if yaml.Unmarshal(content, &groups) != nil || groups == nil {
			return nil, fmt.Errorf(`%s is not a list such as [{"targets": ["10.0.3.7:6060"], "labels": {"service": "checkout"}}]`, name)
		}
		var targets []Target
		var named []capture.Target
		for i, group := range groups {
			for j, text := range group.Targets {
				if scheme := group.Labels["__scheme__"]; scheme != "" && !strings.Contains(text, "://") {
					text = scheme + "://" + text
				}
				target, err := capture.URL(text)
				if err != nil {
					return nil, fmt.Errorf("%s: target %d of group %d is neither HOST:PORT nor a well-formed HTTP URL", name, j+1, i+1)
				}
				if !slices.ContainsFunc(named, target.Same) {
					named = append(named, target)
					targets = append(targets, Target{target, group.Labels["service"], group.Labels["release"], cmp.Or(group.Labels["job"], target.Name())})
				}
			}
		}
		for i, target := range capture.Distinct(named) { // That names apart those that differ only in their query.
			targets[i].Target = target
		}
		return targets, nil
	}
}

// A process that is younger may be a fork that is about to run another program, or a JVM that cannot take a signal yet.
const youngestProcess = 2 * time.Second

func local(process capture.Running) Target {
	return Target{Target: process.Target, fallback: process.Program}
}

// Program is the source of the processes on this machine that were started by a name.
func Program(name string) Source {
	return func(context.Context) ([]Target, error) {
		all, err := capture.AllRunning()
		var targets []Target
		for _, process := range all {
			if process.Program == name && process.Age >= youngestProcess {
				targets = append(targets, local(process))
			}
		}
		if err == nil && len(targets) == 0 {
			err = fmt.Errorf("%w: no process is named %s", errMissing, name)
		}
		return targets, err
	}
}

// PIDs is the source of some processes, and once one has ended of the next to be started by its command.
func PIDs(pids []int) (Source, error) {
	var lines []lineage
	for _, pid := range slices.Compact(slices.Sorted(slices.Values(pids))) {
		process, err := capture.FindRunning(pid)
		if err != nil {
			return nil, fmt.Errorf("--pid %d: %w", pid, err)
		}
		lines = append(lines, lineage{process, time.Now()})
	}
	return func(context.Context) (targets []Target, err error) {
		for i := range lines {
			if line := &lines[i]; line.advance(lines) {
				targets = append(targets, local(line.Running))
			} else {
				err = fmt.Errorf("%w: %s has ended, and its command has not been run again", errMissing, line.Name())
			}
		}
		return targets, err
	}, nil
}

// A lineage is the latest run of a command.
type lineage struct {
	capture.Running
	seen time.Time
}

// advance reports whether the process runs, or has a successor that no other lineage has taken.
func (l *lineage) advance(all []lineage) bool {
	process, err := capture.FindRunning(l.PID) // It may have been a script that has since run the program.
	if err != nil || process.Key() != l.Key() {
		successors, _ := capture.AllRunning() // Without a list there is none.
		// One that ran beside it is another instance, which the user has not named.
		successors = slices.DeleteFunc(successors, func(p capture.Running) bool {
			taken := slices.ContainsFunc(all, func(other lineage) bool { return other.Key() == p.Key() })
			return p.Command != l.Command || taken || p.Age < youngestProcess || p.Age > time.Since(l.seen)+clockTick
		})
		if len(successors) == 0 {
			return false
		}
		process = slices.MaxFunc(successors, func(a, b capture.Running) int { return cmp.Compare(a.Age, b.Age) })
	}
	l.Running, l.seen = process, time.Now()
	return true
}

// clockTick is the most by which the kernel dates the start of a process too early.
const clockTick = 10 * time.Millisecond

// A discovery asks all sources.
type discovery struct {
	Config
	meter *meter
	last  []answer // for each source
}

type answer struct {
	targets []Target
	known   bool // the source has answered at least once
	complaint
}

func newDiscovery(config Config, meter *meter) *discovery {
	return &discovery{config, meter, make([]answer, len(config.Sources))}
}

// targets returns them by their keys. They are complete once every source has answered.
func (d *discovery) targets(ctx context.Context) (all map[string]Target, complete bool) {
	all, complete = map[string]Target{}, true
	failing := 0
	for i, source := range d.Sources {
		last := &d.last[i]
		limited, cancel := context.WithTimeout(ctx, d.Capture.Timeout)
		targets, err := source(limited)
		cancel()
		if ctx.Err() != nil {
			return nil, false
		}
		if last.note(d.Log, "finding targets", err); err != nil {
			failing++
		}
		if err == nil || errors.Is(err, errMissing) {
			last.targets, last.known = targets, true
		}
		complete = complete && last.known
		for _, target := range last.targets {
			target.Service, target.Release = tag(cmp.Or(target.Service, d.Service, target.fallback)), tag(cmp.Or(target.Release, d.Release))
			if _, repeated := all[target.Key()]; !repeated {
				all[target.Key()] = target
			}
		}
	}
	d.meter.failingSources.Store(int64(failing))
	return all, complete
}

// tag makes a name fit for a label of a metric and a tag on the server.
func tag(name string) string {
	const longest = 120 // bytes, which leaves room in the name of an incident
	name = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return -1
	}, name)
	return strings.ToValidUTF8(name[:min(len(name), longest)], "")
}
