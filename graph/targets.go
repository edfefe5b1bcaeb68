package graph

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"
)

// Targets is what a process's memory, and the kernel, state of the things that its tasks wait on.
// Each list is in the order of their tasks.
type Targets struct {
	Channels []ChannelWait
	Sockets  []SocketWait
	Claims   []Claim
}

// A ChannelWait is a channel that a goroutine waits on. A select has one for each case that is not nil.
type ChannelWait struct {
	Address          Address
	Task             TaskIndex
	Element          StringID // the type of its items
	Length, Capacity uint32
	Closed           bool
	Timer            bool // a timer sends on it; known from Go 1.23
	Senders          bool // all who wait on it want to send; false if that is unknown
}

// IsSend reports whether the wait is known to be for a send, which a select's state does not say.
func (c ChannelWait) IsSend() bool { return c.Senders || c.IsFull() }

// IsFull reports whether the channel has a buffer, and no room in it.
func (c ChannelWait) IsFull() bool { return c.Capacity > 0 && c.Length >= c.Capacity }

// A SocketWait is a socket or pipe that a task waits on.
type SocketWait struct {
	Task           TaskIndex
	Peer           StringID      // as host:port; zero if unknown, and then so are Unsent, Unread and Inbound
	Unsent, Unread uint32        // the bytes in the kernel's queues
	Timeout        time.Duration // the length of the Deadline; zero if unknown
	Writing        bool
	Deadline       bool // this wait has a time limit of its own
	Inbound        bool // the peer connected to this process
	Indirect       bool // it is another task that waits on it, in a method of the object in whose method this one waits
}

// A Claim ties a goroutine to a lock, WaitGroup or channel that some goroutine waits on. Go records no
// owners, so unlike a [Holding] it is evidence and not a statement.
type Claim struct {
	Resource  Address
	Task      TaskIndex
	Frame     FrameID // the frame that has the deferred call or the variable
	Basis     Basis
	Confirmed bool // a second read, after that of all goroutines, found the same claim and the same wait
}

// A Basis is what a [Claim] rests on.
type Basis uint8

// The bases.
const (
	LiveVariable    Basis = iota // a variable that the goroutine will use again has the address
	DeferredDone                 // it is yet to run a deferred call of this method on the address
	DeferredRUnlock              // likewise
	DeferredUnlock               // likewise
)

var basisNames = [...]string{"variable", "Done", "RUnlock", "Unlock"}

func (b Basis) String() string { return basisNames[b] }

// ParseBasis is the reverse of [Basis.String].
func ParseBasis(name string) (Basis, bool) {
	index := slices.Index(basisNames[:], name)
	return Basis(index), index >= 0
}

// A target is a fact about one task.
type target[T ChannelWait | SocketWait | Claim] interface {
	*T
	task() *TaskIndex
}

func (c *ChannelWait) task() *TaskIndex { return &c.Task }
func (s *SocketWait) task() *TaskIndex  { return &s.Task }
func (c *Claim) task() *TaskIndex       { return &c.Task }

func ofTask[T ChannelWait | SocketWait | Claim, P target[T]](all []T, task TaskIndex) []T {
	from := func(task TaskIndex) int {
		return sort.Search(len(all), func(i int) bool { return *P(&all[i]).task() >= task })
	}
	return all[from(task):from(task+1)]
}

// ChannelsOf returns the channels that a task waits on.
func (t *Targets) ChannelsOf(task TaskIndex) []ChannelWait { return ofTask(t.Channels, task) }

// ClaimsOf returns a task's claims.
func (t *Targets) ClaimsOf(task TaskIndex) []Claim { return ofTask(t.Claims, task) }

// SocketOf returns the socket that a task waits on.
func (t *Targets) SocketOf(task TaskIndex) (SocketWait, bool) {
	if found := ofTask(t.Sockets, task); len(found) > 0 {
		return found[0], true
	}
	return SocketWait{}, false
}

// AppendRenumbered adds the targets of another snapshot's tasks. places has the index of each in this one
// plus one, or zero if it has none.
func (t *Targets) AppendRenumbered(from Targets, places []TaskIndex) {
	t.Channels = appendRenumbered(t.Channels, from.Channels, places)
	t.Sockets = appendRenumbered(t.Sockets, from.Sockets, places)
	t.Claims = appendRenumbered(t.Claims, from.Claims, places)
}

func appendRenumbered[T ChannelWait | SocketWait | Claim, P target[T]](to, from []T, places []TaskIndex) []T {
	for _, fact := range from {
		if task := P(&fact).task(); places[*task] != 0 {
			*task = places[*task] - 1
			to = append(to, fact)
		}
	}
	slices.SortStableFunc(to, func(a, b T) int { return cmp.Compare(*P(&a).task(), *P(&b).task()) })
	return to
}

func (t *translation) targets(targets Targets) {
	for i := range targets.Channels {
		targets.Channels[i].Element = t.strings[targets.Channels[i].Element]
	}
	for i := range targets.Sockets {
		targets.Sockets[i].Peer = t.strings[targets.Sockets[i].Peer]
	}
	for i := range targets.Claims {
		targets.Claims[i].Frame = t.frames[targets.Claims[i].Frame]
	}
}

func (t Targets) validate(symbols *Symbols, tasks int) error {
	for i, channel := range t.Channels {
		if int(channel.Task) >= tasks || !symbols.knows(channel.Element, 0) {
			return fmt.Errorf("channel wait %d has an id out of range", i)
		}
	}
	for i, socket := range t.Sockets {
		if int(socket.Task) >= tasks || !symbols.knows(socket.Peer, 0) {
			return fmt.Errorf("socket wait %d has an id out of range", i)
		}
	}
	for i, claim := range t.Claims {
		if int(claim.Task) >= tasks || !symbols.knows(0, claim.Frame) {
			return fmt.Errorf("claim %d has an id out of range", i)
		}
	}
	return nil
}
