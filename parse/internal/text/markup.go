package text

import (
	"bytes"
	"html"
	"slices"
)

// markup is the envelope of lines that went through a web page, a chat, a word processor or a cell
// of a CSV file, all of which spell quotes and brackets in their own ways.
type markup struct{}

var (
	entities = [][]byte{[]byte("&quot;"), []byte("&#34;"), []byte("&lt;"), []byte("&#43;")}
	// An editor lets people end a block of code on its last line.
	blockEnds = [][]byte{[]byte("```"), []byte("{code}"), []byte("{noformat}"), []byte("</code>"), []byte("</pre>"), []byte("]]>")}
	// One of these is in all marked-up text, and they are quick to rule out.
	hints = bytes.Fields([]byte("\"\" & “ ``` {code {nof </ ]]>"))
)

func hasMarkup(text []byte) bool {
	if !slices.ContainsFunc(hints, func(hint []byte) bool { return bytes.Contains(text, hint) }) {
		return false
	}
	for line := range bytes.Lines(text) {
		if len(unmarked(line)) != len(line) {
			return true
		}
	}
	return false
}

func (markup) open(line []byte, out *payload) bool {
	*out = payload{text: unmarked(line)}
	return true
}

// unmarked returns line itself, or a shorter one. A line with plain quotes may be a record, which
// a new quote would break.
func unmarked(line []byte) []byte {
	if bytes.IndexByte(line, '"') >= 0 {
		if quotesAreDoubled(line) {
			return bytes.ReplaceAll(line, []byte(`""`), []byte(`"`))
		}
		if bytes.Contains(line, []byte("&lt;")) {
			return bytes.ReplaceAll(bytes.ReplaceAll(line, []byte("&lt;"), []byte("<")), []byte("&gt;"), []byte(">"))
		}
		return line
	}
	for _, end := range blockEnds {
		if at := bytes.Index(line, end); at > 0 && (isWord(line[at-1]) || line[at-1] == ')') {
			line = line[:at]
		}
	}
	for _, entity := range entities {
		if bytes.Contains(line, entity) {
			return []byte(html.UnescapeString(string(line)))
		}
	}
	if bytes.Contains(line, []byte("“")) {
		return bytes.ReplaceAll(bytes.ReplaceAll(line, []byte("“"), []byte(`"`)), []byte("”"), []byte(`"`))
	}
	return line
}

// quotesAreDoubled is false for a single pair, which is a thread's empty name.
func quotesAreDoubled(line []byte) bool {
	pairs := bytes.Count(line, []byte(`""`))
	return pairs > 1 && bytes.Count(line, []byte(`"`)) == 2*pairs
}
