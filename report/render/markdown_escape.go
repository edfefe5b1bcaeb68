package render

import (
	"regexp"
	"strings"
	"sync"

	"github.com/clipperhouse/displaywidth"
)

// A backslash does not stop GitHub, GitLab or Jira from acting on @name, #12, KEY-12, :emoji:, a
// commit's hash or a bare address. Only code is left alone by all three, so every word that is not
// plainly a word or a number is written as code. That suits the names of functions too.

// The longest word and sentence, in columns. A dump can hold a name of any length.
const (
	maxWord     = 200
	maxSentence = 1500
)

// ordinaryWord matches what no tracker acts on. A hash of letters alone is rare, and harmless as a link.
var ordinaryWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\pL[\pL\pM]*(?:['-]\pL[\pL\pM]*)*|I/O|\d{1,4}(?:,\d{3})*(?:\.\d+){0,2}%?|[·→←…▁-█]*)$`)
})

// prose returns a sentence as Markdown that shows just what the sentence says.
func prose(sentence string) string {
	words := strings.Fields(displaywidth.TruncateString(Plain(sentence), maxSentence, "…"))
	for i, word := range words {
		opening, core, closing := cutPunctuation(word)
		// "1." or "1)" would start a list.
		if i == 0 && opening == "" && strings.IndexAny(closing, ".)") == 0 && strings.Trim(core, "0123456789") == "" {
			core, closing = word, ""
		}
		if !ordinaryWord().MatchString(core) {
			words[i] = opening + code(core) + closing
		}
	}
	return strings.ReplaceAll(strings.Join(words, " "), "` `", " ")
}

// cutPunctuation takes off what belongs to the sentence, but leaves a call its brackets.
func cutPunctuation(word string) (opening, core, closing string) {
	core = strings.TrimLeft(word, `("`)
	opening = word[:len(word)-len(core)]
	end := len(strings.TrimRight(core, `.,;:)"`))
	for end < len(core) && core[end] == ')' && strings.Count(core[:end], "(") > strings.Count(core[:end], ")") {
		end++
	}
	if end == 0 {
		return "", word, ""
	}
	return opening, core[:end], core[end:]
}

// code returns text as a code span. A backtick becomes a quote, since not every tracker has longer fences for spans.
func code(text string) string {
	text = strings.TrimSpace(displaywidth.TruncateString(Plain(text), maxWord, "…"))
	if text == "" {
		return ""
	}
	return "`" + strings.ReplaceAll(text, "`", "'") + "`"
}

// fenced returns lines as a block of code that none of them can end.
func fenced(lines []string) string {
	const fence = "```"
	block := fence + "text\n"
	for _, line := range lines {
		block += strings.ReplaceAll(displaywidth.TruncateString(Plain(line), maxWord, "…"), fence, "'''") + "\n"
	}
	return block + fence
}
