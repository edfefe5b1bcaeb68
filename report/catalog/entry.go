// Package catalog is what taskdump knows about runtimes and libraries: which frames are plumbing,
// which waits are idleness, which calls take from a pool. It is data, in embedded YAML that users
// can add to; logic and thresholds stay in the rules, which must cope with libraries it lacks.
package catalog

import (
	"slices"

	"taskdump/graph"
)

// An Entry gives a role to the stacks that hold one of its frames.
//
// A pattern is a function name in which * stands for any text. "A < B" matches A called directly by B.
type Entry struct {
	Name   string   `yaml:"name"` // what a finding calls it, such as "Hikari pool"
	Role   Role     `yaml:"role"`
	Frames []string `yaml:"frames"`

	Waits   []string `yaml:"waits"`    // if given, the task must wait on one of these
	Threads []string `yaml:"threads"`  // for must-not-block: if given, the thread's name must match one of these
	Top     bool     `yaml:"top"`      // only frames of the runtime may lie above the match
	Related []string `yaml:"related"`  // frames of other tasks; each role says what they mean
	Limit   int      `yaml:"limit"`    // the pool's default size, if it has a fixed one
	Setting string   `yaml:"setting"`  // the option that sets that size
	FixedIn string   `yaml:"fixed_in"` // the release that ended the pinning
	Remedy  string   `yaml:"remedy"`

	// Example is a real stack that the entry matches: one function a line, innermost first.
	Example string `yaml:"example"`
}

// Allows reports whether the entry applies to a task with this wait.
func (e *Entry) Allows(wait graph.Wait) bool {
	return len(e.Waits) == 0 || slices.Contains(e.Waits, wait.String())
}

// AllowsThread reports whether the entry applies to a thread with this name.
func (e *Entry) AllowsThread(name string) bool {
	return len(e.Threads) == 0 || slices.ContainsFunc(e.Threads, func(text string) bool { return newGlob(text).matches(name) })
}

// A Role is what an entry says of a frame or of the task that runs it.
type Role string

// Roles that say whose code a frame is. The most specific pattern wins.
const (
	Plumbing    Role = "plumbing"    // parking, polling and buffering: never the place to look
	Runtime     Role = "runtime"     // the standard library
	Library     Role = "library"     // someone else's code
	Application Role = "application" // the user's own code, which is also the default
)

// Roles of a task that has nothing to do. They apply only if no application frame lies above the
// match, so they never hide a worker that is stuck in application code.
const (
	Idle       Role = "idle"       // it waits for work
	Client     Role = "client"     // the background task of an object that programs make few of
	Connection Role = "connection" // it keeps an outbound connection; Related are the calls that use one
	Companion  Role = "companion"  // it lives and dies with its creator, or with the Related tasks
)

// Roles of what a task waits in. They too apply only above the application's frames.
const (
	Stranded     Role = "stranded"      // a shape that only a forgotten close leaves behind
	PoolAcquire  Role = "pool-acquire"  // it waits for something bounded; Related are the frames of those who hold it
	BlockingCall Role = "blocking-call" // it waits for another process's answer, whatever primitive it parks on
	BlockingSend Role = "blocking-send" // it waits for a reader to make room: a pipe, a stream's flow control
	RateLimit    Role = "rate-limit"    // it waits for its turn, which no task holds
	ClientIO     Role = "client-io"     // it reads a request's body from its client, or writes the response
	Stream       Role = "stream"        // it reads from a stream, which may be silent for long
	Spins        Role = "spins"         // code that is known to loop without end when it is misused
)

// Roles of what a task is, wherever the frame lies on its stack.
const (
	PoolWorker   Role = "pool-worker"    // a thread of a bounded pool
	ServerWorker Role = "server-worker"  // a thread of a pool that grows on demand up to a limit, and serves requests
	Handler      Role = "handler"        // it serves one request, and a client waits for it
	MustNotBlock Role = "must-not-block" // an event loop or UI thread
	Pins         Role = "pins"           // a library that waits inside a monitor
	Session      Role = "session"        // it lives as long as a connection or a subscription
	Landmark     Role = "landmark"       // a function of the runtime that the diagnosis asks for by the entry's name
)

// The names of the entries that have the role [Landmark].
const (
	FileIO              = "file" // what a goroutine polls is a file or a pipe, not a socket
	PipeWrite           = "io.Pipe"
	StandardOutput      = "standard output"
	GoPanic             = "panic"
	GoTest              = "test"
	GoPreemption        = "preemption"
	WatchedRequest      = "HTTP/1 request" // while its client is connected, it has the Related task beside it
	RunBlocking         = "runBlocking"    // a thread waits for a coroutine
	CoroutineThread     = "coroutine thread"
	FlowToItsEnd        = "flow to its end"       // a collector that returns only when its flow does, and so expects one that ends
	SubtaskWait         = "subtask"               // only an executor can end this wait; Related is a thread that runs such a task
	FutureCallback      = "future's callback"     // it runs on the thread that completes futures
	CompensatedWait     = "Object.wait"           // the scheduler adds a carrier while a virtual thread is pinned here
	VirtualThreadHelper = "virtual thread helper" // a platform thread that exists only once virtual threads are in use
	Reserve             = "thread in reserve"     // an idle worker that takes nothing from its pool's queue
	PoolGrowth          = "pool growth"           // an executor starts one more of its threads
)

var (
	originRoles = []Role{Plumbing, Runtime, Library, Application}
	idleRoles   = []Role{Idle, Client, Connection, Companion}
	waitRoles   = []Role{Stranded, PoolAcquire, BlockingCall, BlockingSend, RateLimit, ClientIO, Stream, Spins}
	taskRoles   = []Role{PoolWorker, ServerWorker, Handler, MustNotBlock, Pins, Session, Landmark}
)
