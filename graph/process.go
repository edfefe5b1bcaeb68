package graph

import "regexp"

// An Incident is everything that was read for one analysis.
type Incident struct {
	Inputs    []Input
	Processes []*Process // several are a fleet
}

// An Input is one file that was looked at.
type Input struct {
	Path     string
	Format   string // empty unless a dump was recognized; several are joined by "+"
	Status   Status
	Problems []Problem        // why Status is not OK
	Events   map[string]int64 // for a recording, its events by type
	Named    bool             // the user named this very file, rather than a folder or archive around it
	Unread   bool             // it is Skipped without a search, being binary or in an encoding that is not read
}

// A Status says how much of an input could be read.
type Status uint8

// The statuses of an input.
const (
	OK      Status = iota
	Partial        // it is cut or damaged; what it still holds is in the graph
	Skipped        // it is not a dump
	Failed         // it is unreadable, past a limit, or a dump of which nothing is left
)

func (s Status) String() string { return [...]string{"ok", "partial", "skipped", "failed"}[s] }

// A Problem says what was lost from an input, and where. It never quotes the input.
type Problem struct {
	Place   string // such as "goroutine 81" or "chunk 2"; empty for the whole file
	Message string
}

func (p Problem) String() string {
	if p.Place == "" {
		return p.Message
	}
	return p.Place + ": " + p.Message
}

// A Process is all that is known of one running program.
type Process struct {
	Name     string
	Writer   string   // the part of Name that is text from a log, such as a pod in the prefix of its lines
	Grouping []string // sentences on the guesses by which these inputs were taken for one process, and on a restart
	Target   string   // what names it to taskdump capture, if it was captured just now
	Runtime  Runtime
	Symbols  *Symbols

	// Run numbers the lives of a process that restarted, from 1, and is zero for any other. They
	// follow each other in [Incident.Processes], and all but the last are Restarted.
	Run       int
	Restarted bool
	Doubt     *Doubt // nil unless its dumps can be grouped in another way too

	Snapshots  []*Snapshot // oldest first
	Recordings []*Recording
	Crash      *Crash     // nil unless the process died
	Scheduler  *Scheduler // nil unless the JVM described it
}

// NewProcess returns an empty process.
func NewProcess(family Family) *Process {
	return &Process{Runtime: Runtime{Family: family}, Symbols: NewSymbols()}
}

// Newest returns the last snapshot, or nil if there is none.
func (p *Process) Newest() *Snapshot {
	if len(p.Snapshots) == 0 {
		return nil
	}
	return p.Snapshots[len(p.Snapshots)-1]
}

// Evidence returns all that the process's inputs are able to show.
func (p *Process) Evidence() Evidence {
	var all Evidence
	for _, snapshot := range p.Snapshots {
		if all.Has(snapshot.Evidence & AllTasks) {
			all |= Series
		}
		all |= snapshot.Evidence
	}
	for _, recording := range p.Recordings {
		all |= recording.Evidence
		for _, snapshot := range recording.Snapshots {
			all |= snapshot.Evidence
		}
	}
	return all
}

// A Family is a kind of runtime. Kotlin runs on the JVM.
type Family uint8

// The families.
const (
	UnknownFamily Family = iota
	Go
	JVM
)

func (f Family) String() string { return [...]string{"unknown", "Go", "JVM"}[f] }

// A Runtime identifies what a process runs on, as far as its dumps say.
type Runtime struct {
	Family  Family
	Version string // such as "21.0.10"; empty if unknown
	Major   int    // the JDK's feature release, such as 8 or 21; zero if unknown
	PID     int    // zero if unknown
	Release string // of the program itself, such as v1.4.2 or a commit; empty if unknown
}

var releasePattern = regexp.MustCompile(`^\w[\w.+-]{0,63}$`)

// IsRelease reports whether name looks like a version or a commit.
func IsRelease(name string) bool { return releasePattern.MatchString(name) }

// SetRelease takes a name from a dump only if it [IsRelease], since even redacted reports show it.
func (r *Runtime) SetRelease(name string) {
	if IsRelease(name) {
		r.Release = name
	}
}

// A Crash is the runtime's own account of why the process ended. The task at fault, if there is
// one, has the flag [Faulting] in the newest snapshot.
type Crash struct {
	Cause   CrashCause
	Message string   // the first line, such as "runtime error: index out of range [3] with length 3"
	Tests   []string // the tests that were running at a time-out
}

// A CrashCause is a way for a process to end with a dump. An operator's SIGQUIT is not one.
type CrashCause uint8

// The causes of a crash.
const (
	UnknownCrash   CrashCause = iota
	Panic                     // an unrecovered panic
	FatalError                // the runtime gave up, or a signal such as SIGSEGV ended it
	AllAsleep                 // Go found every goroutine blocked
	OutOfThreads              // the runtime could make no more OS threads
	TestTimeout               // a test ran out of time
	TestsLeftTasks            // the tests ended, and a leak checker listed the tasks that remained
)

// A Scheduler is the virtual-thread scheduler's own account of its load.
type Scheduler struct {
	Parallelism int
	Active      int // carriers that are busy
	Queued      int // virtual threads that wait for one
}
