// Package redact keeps out of a report the free text that a program puts into its dumps. Unlike the
// names in its code, such text can hold its users' data.
package redact

import (
	"regexp"
	"strconv"
	"sync"
)

// A Kind is a kind of free text, and the word with which its stand-ins begin.
type Kind string

// The kinds of free text.
const (
	TaskName Kind = "name"
	Labels   Kind = "labels"
	Message  Kind = "message"
	TestCase Kind = "case"
	Peer     Kind = "peer"   // the other end of a socket
	User     Kind = "user"   // in the path of a home folder
	Writer   Kind = "writer" // what the lines of a log call a process
)

// A Replacer returns what takes the place of a text.
type Replacer func(kind Kind, text string) string

// StandIns numbers the texts of each kind in the order in which it is shown them, so a stand-in says
// nothing of its text. The zero value is ready. It is safe for concurrent use, but the numbers are
// repeatable only if the order is.
type StandIns struct {
	mutex   sync.Mutex
	numbers map[Kind]map[string]int
}

// For returns the stand-in of a text, such as "name-3". No text stays no text.
func (s *StandIns) For(kind Kind, text string) string {
	if text == "" {
		return ""
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.numbers == nil {
		s.numbers = map[Kind]map[string]int{}
	}
	if s.numbers[kind] == nil {
		s.numbers[kind] = map[string]int{}
	}
	numbers := s.numbers[kind]
	if numbers[text] == 0 {
		numbers[text] = len(numbers) + 1
	}
	return string(kind) + "-" + strconv.Itoa(numbers[text])
}

// Stored reports also have stand-ins that are hexadecimal.
var standInPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:` + string(TaskName+"|"+Labels+"|"+Message+"|"+TestCase+"|"+Peer+"|"+User+"|"+Writer) + `)-[0-9a-f]+\b`)
})

// IsStandIn reports whether text is one stand-in and nothing else.
func IsStandIn(text string) bool { return text != "" && standInPattern().FindString(text) == text }

// HasStandIn reports whether there is a stand-in anywhere in text.
func HasStandIn(text string) bool { return standInPattern().MatchString(text) }
