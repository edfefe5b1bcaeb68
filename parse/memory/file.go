// Package memory is the file in which taskdump keeps what it has read from a Go process's memory. Package
// inspect does that reading. docs/memory.md describes the format: JSON Lines with a header, and then as
// many frames, stacks and goroutines as the header counts.
package memory

import (
	"bufio"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"taskdump/graph"
)

const (
	formatName = "taskdump-go-memory"
	version    = 1
)

// A File is the goroutines of a process at one moment.
type File struct {
	Origin
	Frames     []Frame
	Stacks     []Stack
	Goroutines []Goroutine
}

// An Origin says what was read, and how well.
type Origin struct {
	Go      string    `json:"go"`               // such as go1.26.8
	Release string    `json:"release,omitzero"` // of the program, from its build information
	PID     int       `json:"pid,omitzero"`
	Time    time.Time `json:"time,omitzero"`
	Retried int       `json:"retried,omitzero"` // goroutines that changed while they were read, and were read again
	Lost    int       `json:"lost,omitzero"`    // entries in the runtime's list that are no goroutine, as in a damaged core
}

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Origin
	Frames     int `json:"frames"`
	Stacks     int `json:"stacks"`
	Goroutines int `json:"goroutines"`
}

// A Frame is a line of a function.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// A Stack is what many goroutines have in common. Frames are given by their index, innermost first.
type Stack struct {
	State     string `json:"state"` // as in a traceback
	Frames    []int  `json:"frames,omitempty"`
	Creator   []int  `json:"creator,omitempty"`
	Locked    bool   `json:"locked,omitzero"` // to its thread
	Leaked    bool   `json:"leaked,omitzero"`
	Truncated bool   `json:"truncated,omitzero"`
	Estimated bool   `json:"estimated,omitzero"` // it was running, and the innermost frames may be calls that had just returned
	Crash     Crash  `json:"crash,omitzero"`
}

// A Crash is the way in which a goroutine is ending the process.
type Crash string

// The crashes.
const (
	Panic      Crash = "panic"
	FatalError Crash = "fatal error"
)

// A Goroutine is one goroutine, with the facts of its wait.
type Goroutine struct {
	ID        graph.TaskID  `json:"id"`
	Parent    graph.TaskID  `json:"parent,omitzero"`
	Stack     int           `json:"stack"`
	Waited    graph.Seconds `json:"waited,omitzero"` // at least
	Labels    string        `json:"labels,omitzero"`
	Lock      graph.Address `json:"lock,omitzero"` // or a WaitGroup or Cond
	Channels  []Channel     `json:"channels,omitzero"`
	Socket    *Socket       `json:"socket,omitzero"`
	Claims    []Claim       `json:"claims,omitzero"`
	Receivers []Receiver    `json:"receivers,omitzero"`
}

// A Channel is one that a goroutine waits on.
type Channel struct {
	Address  graph.Address `json:"address"`
	Element  string        `json:"element"`
	Length   uint32        `json:"length,omitzero"`
	Capacity uint32        `json:"capacity,omitzero"`
	Closed   bool          `json:"closed,omitzero"`
	Timer    bool          `json:"timer,omitzero"`
	Senders  bool          `json:"senders,omitzero"` // all who wait on it want to send
}

func (c Channel) wait() graph.ChannelWait {
	return graph.ChannelWait{Address: c.Address, Length: c.Length, Capacity: c.Capacity, Closed: c.Closed, Timer: c.Timer, Senders: c.Senders}
}

// A Socket is a descriptor that a goroutine waits on. A core gives none of what the kernel knows: Peer and all after it.
type Socket struct {
	Descriptor int          `json:"descriptor"`
	Writing    bool         `json:"writing,omitzero"`
	Deadline   bool         `json:"deadline,omitzero"`
	Through    graph.TaskID `json:"through,omitzero"` // the goroutine that waits on it, if this one only waits in a method of the same object

	Peer    string `json:"peer,omitzero"`
	Inbound bool   `json:"inbound,omitzero"` // the peer connected to this process
	Unsent  uint32 `json:"unsent,omitzero"`  // bytes that the peer has not acknowledged
	Unread  uint32 `json:"unread,omitzero"`
}

// A Claim ties a goroutine to a lock, WaitGroup or channel that some goroutine waits on.
type Claim struct {
	Resource  graph.Address `json:"resource"`
	Basis     string        `json:"basis"` // a [graph.Basis]
	Frame     int           `json:"frame"`
	Confirmed bool          `json:"confirmed,omitzero"`
}

// A Receiver is the address of the object whose method a frame is.
type Receiver struct {
	Address graph.Address `json:"address"`
	Frame   int           `json:"frame"`
}

// Write writes the file.
func (f *File) Write(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, 1<<16)
	// Names and labels are whatever bytes the process has, and no struct repeats a name.
	lines := jsontext.NewEncoder(buffered, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	err := json.MarshalEncode(lines, header{formatName, version, f.Origin, len(f.Frames), len(f.Stacks), len(f.Goroutines)})
	for i := 0; err == nil && i < len(f.Frames); i++ {
		err = json.MarshalEncode(lines, &f.Frames[i])
	}
	for i := 0; err == nil && i < len(f.Stacks); i++ {
		err = json.MarshalEncode(lines, &f.Stacks[i])
	}
	for i := 0; err == nil && i < len(f.Goroutines); i++ {
		err = json.MarshalEncode(lines, &f.Goroutines[i])
	}
	if err != nil {
		return err
	}
	return buffered.Flush()
}

// Reader returns the bytes of the file as they are made. Close it to end that early.
func (f *File) Reader() io.ReadCloser {
	r, w := io.Pipe()
	go func() { w.CloseWithError(f.Write(w)) }()
	return r
}
