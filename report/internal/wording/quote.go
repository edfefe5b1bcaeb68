package wording

import (
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/model"
	"taskdump/report/redact"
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

// QuoteFrame returns a frame as a report may show it.
func (w *Writer) QuoteFrame(f *callstack.Frame) model.Frame {
	frame := model.Frame(f.Frame)
	if w.Redacts {
		frame.File = redact.WithoutHome(frame.File)
		if strings.HasPrefix(frame.Function, "_/") { // Go names a package outside any module by its folder.
			frame.Function = redact.WithoutHome(frame.Function)
		}
	}
	return frame
}

// QuoteKnownFrame is [Writer.QuoteFrame], or nil for a frame that the input does not show.
func (w *Writer) QuoteKnownFrame(f *callstack.Frame) *model.Frame {
	if !f.Known() {
		return nil
	}
	return new(w.QuoteFrame(f))
}
