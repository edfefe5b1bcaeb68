package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fatih/color"

	"taskdump/report"
	"taskdump/report/internal/words"
)

// TextOptions adjusts [Text]. The zero value is plain text, 100 columns wide.
type TextOptions struct {
	Width  int
	Colour bool
	All    bool // leave nothing out: idle tasks, every finding, every process and every skipped file
}

const (
	defaultWidth = 100
	minWidth     = 40

	// What fits near the first screen.
	maxFindings = 10
	maxHints    = 3
	maxRows     = 12
	maxInputs   = 10
)

// Text writes the report for a terminal, the answer first.
func Text(w io.Writer, r *report.Report, options TextOptions) error {
	t := text{page: newPage(options), Report: r, all: options.All}
	t.heading()
	t.findings()
	if t.manyProcesses() {
		t.fleet()
	}
	for i := range r.Processes {
		if !t.manyProcesses() || t.all {
			t.process(&r.Processes[i])
		}
	}
	t.gaps()
	t.inputs()
	return t.finish(w)
}

type text struct {
	*page
	*report.Report
	all bool
}

// first returns how many of count items to show.
func (t text) first(count, limit int) int {
	if t.all {
		return count
	}
	return min(count, limit)
}

func (t text) heading() {
	t.line(t.subject(), color.Bold)
	if loss := t.loss(); loss != "" {
		t.line(loss, color.FgYellow)
	}
	if t.History.HasPast() {
		t.line(t.whatChanged())
	}
	if t.HasBaseline {
		t.line(t.baseline())
	}
	t.gap()
}

// subject says what was analysed.
func (t text) subject() string {
	if t.Fleet != nil {
		return describeFleet(t.Fleet)
	}
	if len(t.Processes) == 1 {
		return describeProcess(&t.Processes[0])
	}
	tasks, restarts := 0, 0
	for i := range t.Processes {
		if tasks += t.Processes[i].Tasks; t.Processes[i].Restarted {
			restarts++
		}
	}
	if restarts == 0 {
		return joinDots(words.Count(len(t.Processes), "process"), words.Count(tasks, "task"))
	}
	return joinDots(words.Count(len(t.Processes), "process"), words.Count(restarts, "restart"), words.Count(tasks, "task"))
}

func (t text) loss() string {
	if lost := t.countInputs("partial", "failed"); lost > 0 {
		return fmt.Sprintf("Incomplete: %s could not be read whole, so %s counts are too low; see the end.", words.Count(lost, "input"), words.Verb(lost, "its", "their"))
	}
	return ""
}

func (t text) baseline() string {
	fresh, known, _ := t.sortFindings()
	line := fmt.Sprintf("Against the baseline: %d new, %d known, %d gone.", len(fresh), len(known), len(t.Gone))
	if len(t.Unconfirmed) == 0 {
		return line
	}
	ids := make([]string, len(t.Unconfirmed))
	for i, f := range t.Unconfirmed {
		ids[i] = f.ID
	}
	return line + " Not found, but not shown to be gone: " + words.List(ids, t.first(len(ids), maxFindings)) + "."
}

func describeProcess(p *report.Process) string {
	var evidence []string
	if count := len(p.Snapshots); count > 0 {
		series := words.Count(count, "snapshot")
		if first, last := p.Snapshots[0].Time, p.Snapshots[count-1].Time; !first.IsZero() && last.After(first) {
			series += " over " + words.Duration(last.Sub(first))
		}
		evidence = append(evidence, series)
	}
	if count := len(p.Recordings); count == 1 && p.Recordings[0].Window > 0 {
		evidence = append(evidence, "1 recording of "+words.Duration(p.Recordings[0].Window))
	} else if count > 0 {
		evidence = append(evidence, words.Count(count, "recording"))
	}
	parts := []string{p.Name, p.Release, p.Runtime, strings.Join(evidence, ", ")}
	if len(p.Snapshots) > 0 {
		parts = append(parts, words.Count(p.Tasks, "task"))
	}
	return joinDots(parts...)
}

func (t text) process(p *report.Process) {
	if t.manyProcesses() {
		t.line(describeProcess(p), color.Bold)
	}
	if p.Tasks > 0 {
		t.grid(t.groups(p))
		t.gap()
		t.hang("Tasks: ", len("Tasks: "), describeStates(p))
	}
	t.labelled("Grouping: ", p.Grouping)
	t.gap()
}

func (t text) labelled(label string, sentences []string) {
	for _, sentence := range sentences[:t.first(len(sentences), 4)] {
		t.hang(label, len(label), sentence)
		label = strings.Repeat(" ", len(label))
	}
}

func describeStates(p *report.Process) string {
	s, h := p.States, p.Holds
	states := fmt.Sprintf("%s running, %s runnable, %s waiting, %s blocked",
		words.Number(s.Running), words.Number(s.Runnable), words.Number(s.Waiting), words.Number(s.Blocked))
	if s.Unknown > 0 {
		states += ", " + words.Number(s.Unknown) + " unknown"
	}
	var held []string
	for _, part := range [...]struct {
		count int
		what  string
	}{{h.Carrier, "a carrier"}, {h.Worker, "a dispatcher's worker"}, {h.Thread, "an OS thread"}} {
		if part.count > 0 {
			held = append(held, fmt.Sprintf("%s %s %s", words.Number(part.count), words.Verb(part.count, "holds", "hold"), part.what))
		}
	}
	if len(held) == 0 {
		return states + ". None is seen to hold a thread while it waits."
	}
	return states + ". While they wait, " + words.List(held, len(held)) + "."
}

// gaps lists what could not be checked, once for all processes.
func (t text) gaps() {
	for _, gap := range t.Gaps() {
		const label = "Not checked: "
		t.hang(label, len(label), gap.What+". Add:")
		t.command(gap.Command)
	}
	t.gap()
}

// command wraps with the shell's line continuation, so that it can be pasted as it stands.
func (t text) command(command string) {
	const indent, continuation = "  ", " \\"
	line := indent
	for word := range strings.FieldsSeq(Plain(command)) {
		if line != indent && len(line)+len(word)+len(continuation) > t.width {
			t.WriteString(t.paint(strings.TrimRight(line, " ")+continuation, color.Faint) + "\n")
			line = indent
		}
		line += word + " "
	}
	t.WriteString(t.paint(strings.TrimRight(line, " "), color.Faint) + "\n")
}

func (t text) countInputs(statuses ...string) int {
	var counts report.InputCounts
	if t.Fleet != nil {
		counts = t.Fleet.Inputs
	} else {
		for i := range t.Inputs {
			counts.Add(&t.Inputs[i])
		}
	}
	count := 0
	for _, status := range statuses {
		count += map[string]int{"ok": counts.OK, "partial": counts.Partial, "skipped": counts.Skipped, "failed": counts.Failed}[status]
	}
	return count
}

func (t text) inputs() {
	listed, rest := t.problemInputs()
	for _, input := range listed {
		label := capital(input.Status) + ": "
		t.hang(label, len(label), input.Path+": "+input.Message)
	}
	for _, sentence := range rest {
		t.line(sentence)
	}
	t.gap()
}

// problemInputs returns the inputs to list, and sentences that count the others.
func (t text) problemInputs() (listed []report.Input, rest []string) {
	listed = slices.DeleteFunc(slices.Clone(t.Inputs), func(input report.Input) bool {
		return input.Status == "ok" || input.Status == "skipped" && !t.all
	})
	shown := t.first(len(listed), maxInputs)
	if more := t.countInputs("partial", "failed") - shown; more > 0 && !t.all {
		rest = append(rest, words.Number(more)+" more could not be read whole (--all)")
	}
	if skipped := t.countInputs("skipped"); skipped > 0 && !t.all {
		rest = append(rest, fmt.Sprintf("Skipped: %s that %s no dump (--all)", words.Count(skipped, "file"), words.Verb(skipped, "holds", "hold")))
	}
	return listed[:shown], rest
}

func capital(word string) string {
	first := min(len(word), 1)
	return strings.ToUpper(word[:first]) + word[first:]
}
