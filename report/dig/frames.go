package dig

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/internal/callstack"
)

// A Rewrite turns one way of writing a frame or a task into the words of a search. Go and JavaScript
// read its pattern alike.
type Rewrite struct {
	Pattern     string `json:"pattern"`
	Replacement string `json:"replacement"` // with groups as ${1}
}

// Rewrites returns the rules, to be applied in order, by which [Filter.Frames] and the search of the
// HTML report read what people paste from a dump or a finding. They leave words such as
// "Quoter.Quote", "quote.go:20", "Quoter.Quote:20", "creator:Quoter.Quote", "id:7" and `state:"chan send"`.
func Rewrites() []Rewrite {
	return []Rewrite{
		// The first lines of a goroutine, a thread or a coroutine.
		{` in goroutine (\d+)`, ` parent:${1}`},
		{`\b[Gg]oroutine #?(\d+)(?:(?: gp=[^\[]*)? ?\[[^\]]*\](?: \{[^}]*\})?:?)?`, `id:${1}`},
		{`^\s*(?:virtual |platform )?(?:thread|coroutine|task) #?(\d+)\s*$`, `id:${1}`},
		{`^\s*(?:"[^"]*" #(\d+)\b|#(\d+) ").*`, `id:${1}${2}`},
		{`^\s*(?:Coroutine )?("[^"]+")(?::\w+\{| +(?:daemon|prio=|os_prio=|tid=|cpu=|Id=|- Thread)).*`, `${1}`},
		{`java\.lang\.Thread\.State: *(\w+)(?: \([^)]*\))?`, `${1}`},
		{`(^|\s)\[([A-Za-z][^\],]*)(?:,[^\]]*)?\]:?`, `${1}state:"${2}"`},
		{`(?:- [a-z() -]+)?<(0x[0-9a-f]+)>(?: \(a [^)]*\))?`, `${1}`},
		// Go's frames, with their arguments and offsets.
		{`^\s*#\s+0x[0-9a-f]+\s`, ``},
		{`\s*\+0x[0-9a-f]+|\s(?:fp|sp|pc)=0x[0-9a-f]+`, ``},
		{`(\S)\((?:\.\.\.|[{_0][^()]*)?\)(\s|$)`, `${1}${2}`},
		{`(^|\s)0x0+([0-9a-f])`, `${1}0x${2}`},
		// The JVM's, with their modules and loaders.
		{`(^|\s)at\s+(\S+ ?\(|\S+:\d)`, `${1}${2}`},
		{`(^|\s)[\w.@+~-]+//?(?:[\w.@+~-]+/)?([a-z][\w$.<>/-]+\([^()*]+\))`, `${1}${2}`},
		{`\s?\((?:[^()]*(?:Native Method|Unknown Source)|[^()*]+\.(?:java|kt|scala|groovy)(?::-\d+)?|<generated>)\)`, ``},
		// A place in brackets, and what a finding says after it.
		{`^\s*\(([^()]+:\d+)\)`, `${1}`},
		{`\s?\((?:[^()]*:|line )(\d+)\)`, `:${1}`},
		{`(:\d+)[,;] .*`, `${1}`},
		{`\s[→←]\s(?:…\s[→←]\s)?`, ` `},
		{`\b(?:[Ss]tarted|[Cc]reated) by\s+`, `creator:`},
	}
}

var rewritePatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, rewrite := range Rewrites() {
		patterns = append(patterns, regexp.MustCompile(rewrite.Pattern))
	}
	return patterns
})

// Spellings returns the names by which a finding's sentences call a function of a process, the usual
// one first. A Go type that stands alone has its package, so a longer name follows that begins with both.
func Spellings(p *report.Process, function string) []string {
	if isGo(p) {
		return slices.Compact([]string{callstack.Short(graph.Go, function), callstack.Qualified(graph.Go, function)})
	}
	return []string{callstack.Short(graph.JVM, function)}
}

// A framePattern is a pattern for a function or a file, with perhaps a line.
type framePattern struct {
	name pattern
	line int // zero for any
}

var (
	withLine  = regexp.MustCompile(`^(.*):(\d+)$`)
	plainName = regexp.MustCompile(`^\w[\w./-]*$`)
)

func newFramePattern(text string) framePattern {
	parts := withLine.FindStringSubmatch(text)
	if parts == nil {
		return framePattern{name: newPattern(text)}
	}
	line, _ := strconv.Atoi(parts[2]) // It is the largest number if it is too large.
	if plainName.MatchString(parts[1]) {
		// With a line, transport.go is not httptransport.go.
		return framePattern{newPattern(`\b` + regexp.QuoteMeta(parts[1]) + `$`), line}
	}
	return framePattern{newPattern(parts[1]), line}
}

func (p framePattern) matches(frame *report.DetailFrame, spellings []string) bool {
	switch {
	case p.line != 0 && p.line != frame.Line:
		return false
	case p.name.matches(frame.Function), slices.ContainsFunc(spellings, p.name.matches):
		return true
	case p.line != 0:
		return p.name.matches(frame.File)
	}
	return frame.File != "" && p.name.matches(frame.File+":"+strconv.Itoa(frame.Line))
}

// readPasted returns the patterns that one frame must all match, and whether it must be a creator's.
// There are none unless text is one of the spellings that [Rewrites] knows.
func readPasted(text string) (patterns []framePattern, ofCreator bool) {
	plain := text
	for i, rewrite := range Rewrites() {
		plain = rewritePatterns()[i].ReplaceAllString(plain, rewrite.Replacement)
	}
	if plain == text && strings.TrimSpace(text) == text && !strings.HasPrefix(text, "creator:") {
		return nil, false
	}
	for word := range strings.FieldsSeq(plain) {
		word, marked := strings.CutPrefix(word, "creator:")
		if ofCreator = ofCreator || marked; !strings.HasPrefix(word, "parent:") {
			patterns = append(patterns, newFramePattern(word))
		}
	}
	return patterns, ofCreator
}

// frameTest returns a test of stacks that matches each distinct frame only once.
func frameTest(texts []string, p *report.Process) func(stack, creator, origin []int) bool {
	type test struct {
		hits      []bool
		ofCreator bool
	}
	tests := make([]test, len(texts))
	for i, text := range texts {
		asGiven := newFramePattern(text)
		pasted, ofCreator := readPasted(text)
		tests[i] = test{make([]bool, len(p.Detail.Frames)), ofCreator}
		for j := range p.Detail.Frames {
			frame := &p.Detail.Frames[j]
			spellings := Spellings(p, frame.Function)
			tests[i].hits[j] = asGiven.matches(frame, spellings) ||
				len(pasted) > 0 && !slices.ContainsFunc(pasted, func(part framePattern) bool { return !part.matches(frame, spellings) })
		}
	}
	return func(stack, creator, origin []int) bool {
		return !slices.ContainsFunc(tests, func(t test) bool {
			has := func(frames []int) bool {
				return slices.ContainsFunc(frames, func(frame int) bool { return t.hits[frame] })
			}
			return !has(creator) && !has(origin) && (t.ofCreator || !has(stack))
		})
	}
}
