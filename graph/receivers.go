package graph

import (
	"encoding/binary"
	"iter"
	"slices"
)

// A Receiver is the pointer receiver of a Go method on a task's stack. Go names no lock's owner,
// but a task inside a method of the object that holds the lock is a candidate.
type Receiver struct {
	Address Address
	Task    TaskIndex
	Frame   FrameID
}

// Receivers holds the receivers of a snapshot's tasks. Most frames have one, so they are packed.
// The zero value is empty.
type Receivers struct {
	// For each task, varints: how many it has, and of each the frame and the distance from the address before.
	packed []byte
	starts []uint32 // by task, where in packed, plus one; zero if it has none
	count  int
}

// Add gives one task all of its receivers, innermost first. It does not retain the slice.
func (r *Receivers) Add(receivers ...Receiver) {
	if len(receivers) == 0 {
		return
	}
	task := receivers[0].Task
	r.starts = reach(r.starts, task)
	if room := (1 + 2*len(receivers)) * binary.MaxVarintLen64; len(r.packed)+room > cap(r.packed) {
		r.packed = slices.Grow(r.packed, len(r.packed)+room)
	}
	r.starts[task], r.count = uint32(len(r.packed))+1, r.count+len(receivers)
	packed, last := binary.AppendUvarint(r.packed, uint64(len(receivers))), Address(0)
	for _, receiver := range receivers {
		packed = binary.AppendUvarint(packed, uint64(receiver.Frame))
		packed, last = binary.AppendVarint(packed, int64(receiver.Address-last)), receiver.Address
	}
	r.packed = packed
}

// Len returns the number of receivers.
func (r *Receivers) Len() int { return r.count }

// Of yields the receivers of one task, innermost first.
func (r *Receivers) Of(task TaskIndex) iter.Seq[Receiver] {
	return func(yield func(Receiver) bool) { r.unpack(task, yield) }
}

// All yields the receivers in the order of their tasks.
func (r *Receivers) All() iter.Seq[Receiver] {
	return func(yield func(Receiver) bool) {
		for task := 0; task < len(r.starts) && r.unpack(TaskIndex(task), yield); task++ {
		}
	}
}

func (r *Receivers) unpack(task TaskIndex, yield func(Receiver) bool) bool {
	if int(task) >= len(r.starts) || r.starts[task] == 0 {
		return true
	}
	packed, address := r.packed[r.starts[task]-1:], Address(0)
	count, length := binary.Uvarint(packed)
	for packed = packed[length:]; count > 0; count-- {
		frame, frameLength := binary.Uvarint(packed)
		distance, length := binary.Varint(packed[frameLength:])
		packed, address = packed[frameLength+length:], address+Address(distance)
		if !yield(Receiver{address, task, FrameID(frame)}) {
			return false
		}
	}
	return true
}

// AddChanged adds the receivers of other as change leaves them, but for those that it refuses. It
// must keep the receivers of different tasks apart.
func (r *Receivers) AddChanged(other *Receivers, change func(*Receiver) bool) {
	var ofTask []Receiver
	for task := range other.starts {
		ofTask = ofTask[:0]
		for receiver := range other.Of(TaskIndex(task)) {
			if ofTask = append(ofTask, receiver); !change(&ofTask[len(ofTask)-1]) {
				ofTask = ofTask[:len(ofTask)-1]
			}
		}
		r.Add(ofTask...)
	}
}
