package graph

// A Dump is what a parser makes of one input: a process that is known from that input alone.
// Sorting dumps into series and fleets comes later.
type Dump struct {
	*Process
	Format   string           // such as "go-traceback" or "jfr"
	Problems []Problem        // what was lost, if the input is cut or damaged
	Events   map[string]int64 // for a recording, its events by type

	// Ended says that the newest snapshot is known to be over, as by its format's last line. If it
	// is not, a failure to read on may have cut it.
	Ended bool
}

// NewDump returns an empty dump.
func NewDump(format string, family Family) *Dump {
	return &Dump{Process: NewProcess(family), Format: format}
}

// MarkPartial says of all snapshots that tasks may be missing from them.
func (d *Dump) MarkPartial() {
	for _, snapshot := range d.Snapshots {
		snapshot.Partial = true
	}
}

// maxProblems keeps a thoroughly damaged file from filling memory and the report.
const maxProblems = 10

// Lose records that something could not be read.
func (d *Dump) Lose(place, message string) {
	switch {
	case len(d.Problems) < maxProblems:
		d.Problems = append(d.Problems, Problem{place, message})
	case len(d.Problems) == maxProblems:
		d.Problems = append(d.Problems, Problem{Message: "further damage is not listed"})
	}
}
