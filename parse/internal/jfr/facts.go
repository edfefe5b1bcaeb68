package jfr

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// facts are what a recording says about its JVM and about itself.
type facts struct {
	runtime       graph.Runtime
	jvmStart      uint64 // milliseconds since 1970; zero if unknown
	hostCPUs      int
	containerCPUs int
	settings      [eventTypes]setting
}

// A setting says how one type of event was recorded. Settings can change along the way.
type setting struct {
	enabled   bool          // it was switched on at some time
	disabled  bool          // it was switched off at some time
	occurred  bool          // there are such events, which shows that it was on even if nothing says so
	threshold time.Duration // the highest that applied
}

func (s setting) on() bool { return s.enabled || s.occurred }

// maxCPUs and maxPID keep damaged numbers within an int.
const (
	maxCPUs = 1 << 16
	maxPID  = 1<<31 - 1
)

func (f *facts) read(k *constants, t *class, r *row) {
	switch t.event {
	case activeSetting:
		if subject := k.schema.class(r[colID]); subject != nil && subject.event != counted {
			f.settings[subject.event].set(string(k.name(t, r, colName)), string(k.name(t, r, colValue)))
		}
	case jvmInformation:
		f.runtime.Version, f.runtime.Major = javaVersion(k.name(t, r, colVersion))
		f.runtime.PID, f.jvmStart = atMost(r[colPID], maxPID), r[colJVMStart]
		f.runtime.SetRelease(jarVersion(k.name(t, r, colCommand)))
	case cpuInformation:
		f.hostCPUs = atMost(r[colCPUs], maxCPUs)
	case containerConfiguration:
		f.containerCPUs = atMost(r[colCPUs], maxCPUs)
	}
}

var versionedJar = regexp.MustCompile(`^(?:\S*[/\\])?[^\s/\\]*?-(v?\d+\.\d[\w.+-]*)\.[jw]ar(?:\s|$)`)

// jarVersion finds the version in "lib/shop-1.4.2.jar ARGUMENTS". The arguments can hold secrets, and are never looked at.
func jarVersion(command []byte) string {
	if match := versionedJar.FindSubmatch(command); match != nil {
		return string(match[1])
	}
	return ""
}

// atMost returns zero, for unknown, in place of a value over the limit.
func atMost(value, limit uint64) int {
	if value > limit {
		return 0
	}
	return int(value)
}

func (s *setting) set(name, value string) {
	switch name {
	case "enabled":
		s.enabled, s.disabled = s.enabled || value == "true", s.disabled || value == "false"
	case "threshold":
		s.threshold = max(s.threshold, timespan(value))
	}
}

// timespan reads a setting such as "20 ms". It is zero if that cannot be read.
func timespan(value string) time.Duration {
	value = strings.ReplaceAll(value, " ", "")
	if value == "infinity" {
		return longestSpan
	}
	if days, ok := strings.CutSuffix(value, "d"); ok {
		return 24 * timespanOrZero(days+"h")
	}
	return timespanOrZero(value)
}

func timespanOrZero(value string) time.Duration {
	span, _ := time.ParseDuration(value)
	return min(span, longestSpan)
}

// javaVersion finds the release in "OpenJDK 64-Bit Server VM (21.0.2+13) for linux-amd64 JRE
// (21.0.2+13), built on ...". The first number is HotSpot's own, which is 25 on JDK 8.
// Async-profiler gives that one alone.
func javaVersion(description []byte) (version string, major int) {
	_, release, found := bytes.Cut(description, []byte("JRE ("))
	if !found {
		release = description
	}
	if at := bytes.IndexAny(release, "0123456789"); at >= 0 {
		release = release[at:]
	}
	rest := bytes.TrimLeft(release, "0123456789._")
	number, tail, ok := text.Uint(release, 10)
	if !ok || number > 1000 || !found && bytes.ContainsRune(description, ' ') {
		return "", 0
	}
	version = string(release[:len(release)-len(rest)])
	if second, _, _ := text.Uint(bytes.TrimPrefix(tail, []byte(".")), 10); number == 1 {
		return version, atMost(second, 1000)
	} else if number == 25 && bytes.HasPrefix(rest, []byte("-b")) {
		return "1.8.0_" + strconv.FormatUint(second, 10), 8
	}
	return version, int(number)
}

// merge adds what a later chunk says. The runtime is left to [graph.Process.Absorb].
func (f *facts) merge(later *facts) {
	f.hostCPUs = cmp.Or(later.hostCPUs, f.hostCPUs)
	f.containerCPUs = cmp.Or(later.containerCPUs, f.containerCPUs)
	for t, other := range later.settings {
		s := &f.settings[t]
		s.enabled, s.occurred = s.enabled || other.enabled, s.occurred || other.occurred
		if other.enabled {
			s.threshold = max(s.threshold, other.threshold)
		}
	}
}

// describe fills in what the recording is able to show.
func (f *facts) describe(r *graph.Recording) {
	r.CPUs = cmp.Or(f.containerCPUs, f.hostCPUs)
	r.Thresholds = map[graph.Event]time.Duration{}
	for t, s := range f.settings {
		if event := decoded[t].event; event != graph.UnknownEvent && s.enabled {
			r.Thresholds[event] = max(r.Thresholds[event], s.threshold)
		}
	}
	if f.settings[pinned].on() {
		r.Evidence |= graph.PinEvents
	}
	if f.settings[monitorEnter].on() {
		r.Evidence |= graph.LockDelays
	}
	if f.showsLives(graph.VirtualThread) {
		r.Evidence |= graph.Lifetimes
	}
}

func (f *facts) lifeSettings(kind graph.TaskKind) (start, end setting) {
	if kind == graph.VirtualThread {
		return f.settings[virtualStart], f.settings[virtualEnd]
	}
	return f.settings[platformStart], f.settings[platformEnd]
}

// showsLives reports whether both the starts and the ends of such threads were recorded.
func (f *facts) showsLives(kind graph.TaskKind) bool {
	start, end := f.lifeSettings(kind)
	return start.on() && end.on()
}

// hidesEnds reports whether the ends of such threads are known not to have been recorded.
func (f *facts) hidesEnds(kind graph.TaskKind) bool {
	_, end := f.lifeSettings(kind)
	return end.disabled && !end.on()
}
