package redact

import (
	"crypto/sha256"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const (
	placeholderMark   = "-#"
	placeholderLength = 16 // letters, since a run of digits in a path can pass for a time
)

var placeholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(` + string(User+"|"+Writer) + `)` + placeholderMark + `[a-z]{` + strconv.Itoa(placeholderLength) + `}`)
})

// Placeholder is the [Replacer] for the users and writers of processes that are diagnosed apart and
// merged later. It is a hash, so that an instance is known again on another night or machine. Since
// a hash confirms a guess, no report may show one: see [NumberPlaceholders].
func Placeholder(kind Kind, text string) string {
	if strings.HasPrefix(text, string(kind)+placeholderMark) && placeholderPattern().FindString(text) == text {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	letters := sum[:placeholderLength]
	for i, b := range letters {
		letters[i] = 'a' + b%26
	}
	return string(kind) + placeholderMark + string(letters)
}

// NumberPlaceholders puts a numbered stand-in for each placeholder in text, and reports whether there was any.
func NumberPlaceholders(text []byte) (numbered []byte, found bool) {
	var standIns StandIns
	numbered = placeholderPattern().ReplaceAllFunc(text, func(placeholder []byte) []byte {
		kind, hash, _ := strings.Cut(string(placeholder), placeholderMark)
		found = true
		return []byte(standIns.For(Kind(kind), hash))
	})
	return numbered, found
}
