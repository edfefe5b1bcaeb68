package render

import (
	"cmp"
	"io"
	"strings"

	"github.com/clipperhouse/displaywidth"
	"github.com/fatih/color"
)

// A page collects lines of text that fit a width.
type page struct {
	strings.Builder
	width  int
	colour bool
}

func newPage(options TextOptions) *page {
	return &page{width: max(cmp.Or(options.Width, defaultWidth), minWidth), colour: options.Colour}
}

// finish writes what the page holds, with no blank line at its end.
func (p *page) finish(w io.Writer) error {
	_, err := io.WriteString(w, strings.TrimRight(p.String(), "\n")+"\n")
	return err
}

func (p *page) paint(text string, attributes ...color.Attribute) string {
	if !p.colour || len(attributes) == 0 {
		return text
	}
	brush := color.New(attributes...)
	brush.EnableColor()
	return brush.Sprint(text)
}

// gap ends a section with one blank line.
func (p *page) gap() {
	if p.Len() > 0 && !strings.HasSuffix(p.String(), "\n\n") {
		p.WriteByte('\n')
	}
}

// hang writes text after a label that takes indent columns, and wraps it under itself.
func (p *page) hang(label string, indent int, text string, attributes ...color.Attribute) {
	for _, line := range wrap(Plain(text), p.width-indent) {
		p.WriteString(label + p.paint(line, attributes...) + "\n")
		label = strings.Repeat(" ", indent)
	}
}

func (p *page) line(text string, attributes ...color.Attribute) { p.hang("", 0, text, attributes...) }

// wrap breaks text at spaces, and inside any word that is wider than a line.
func wrap(text string, width int) []string {
	width = max(width, 2)
	var lines []string
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && displaywidth.String(line)+1+displaywidth.String(word) <= width {
			line += " " + word
			continue
		}
		if line != "" {
			lines = append(lines, line)
		}
		for displaywidth.String(word) > width {
			head := displaywidth.TruncateString(word, width, "")
			lines, word = append(lines, head), word[len(head):]
		}
		line = word
	}
	return append(lines, line)
}

// keepEnd shortens text to width from the left, since a name's end says the most.
func keepEnd(text string, width int) string {
	if displaywidth.String(text) <= width {
		return text
	}
	runes := []rune(text)
	runes = runes[max(len(runes)-width, 0):]
	for len(runes) > 0 && displaywidth.String(string(runes)) >= width {
		runes = runes[1:]
	}
	return "…" + string(runes)
}
