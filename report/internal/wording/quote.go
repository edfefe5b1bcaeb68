package wording

import (
	"taskdump/graph"
	"taskdump/report/internal/redact"
)

// Quote returns free text as the report may show it. All such text must pass through here, and in
// a repeatable order, since that numbers the stand-ins.
func (w *Writer) Quote(kind redact.Kind, text string) string {
	if w.Redacts {
		return w.StandIns.For(kind, text)
	}
	return redact.Credentials(text)
}

// QuoteName is [Writer.Quote] for the name of a task of Now. The serial is -1 if the stem is all of it.
func (w *Writer) QuoteName(task graph.Task) (stem string, serial int) {
	kind, name := redact.TaskName, w.Symbols.Name(task.Name)
	if w.Now.Groups[task.Group].Kind == graph.Goroutine {
		kind = redact.Labels
	}
	// The number goes too: it may be an account's.
	if quoted := w.Quote(kind, name); w.Redacts || quoted != name {
		return quoted, -1
	}
	serial, _ = task.Name.Serial()
	return w.Symbols.String(task.Name.Stem), serial
}
