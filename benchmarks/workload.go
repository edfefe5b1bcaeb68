//go:build linux

package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
)

// A workload is the tasks of a made-up service. A few stacks have most of them, as in real dumps,
// unless each task has one of its own.
type workload struct {
	tasks, stacks, depth int
	seed                 uint64
	firstStack           int  // the number of its first stack
	labels               bool // each task has labels of its own
	chained              bool // each task waits for a monitor that the next one holds
}

// A task is one member of a workload.
type task struct {
	id     int
	wait   int // an index into a dialect's waits
	frames []frame
	random *rand.Rand
}

type frame struct {
	area, class, method string
	line                int
}

var (
	areas   = []string{"accounts", "basket", "catalogue", "delivery", "invoices", "loyalty", "returns", "search"}
	classes = []string{"Handler", "Service", "Planner", "Client", "Store", "Cache", "Mapper", "Guard"}
	methods = []string{"Find", "Update", "Check", "Prepare", "Submit", "Collect", "Convert", "Record"}
)

const (
	firstID     = 100
	kindsOfWait = 4
)

// stack returns the same frames for the same number, in every workload.
func (c workload) stack(number int, frames []frame) []frame {
	random := rand.New(rand.NewPCG(uint64(number), 1))
	frames = frames[:0]
	for range c.depth*3/4 + random.IntN(c.depth/2+1) {
		n := random.IntN(8 * 8 * 8 * 2)
		frames = append(frames, frame{areas[n%8], classes[n/8%8], methods[n/64%8], 20 + n/64*11})
	}
	return frames
}

func (c workload) each(visit func(task)) {
	random := rand.New(rand.NewPCG(c.seed, 2))
	popular := rand.NewZipf(random, 1.2, 2, uint64(c.stacks-1))
	var frames []frame
	for i := range c.tasks {
		number := i
		if c.stacks < c.tasks {
			number = int(popular.Uint64())
		}
		frames = c.stack(c.firstStack+number, frames)
		visit(task{id: firstID + i, wait: number % kindsOfWait, frames: frames, random: random})
	}
}

// A dialect writes a workload in one format.
type dialect struct {
	head, tail string
	task       func(*bufio.Writer, workload, task)
}

func (d dialect) of(c workload) func(*bufio.Writer) error {
	return func(w *bufio.Writer) error {
		fmt.Fprint(w, d.head)
		c.each(func(t task) { d.task(w, c, t) })
		_, err := w.WriteString(d.tail)
		return err
	}
}
