package catalog

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Topics is a set of things that a name speaks of. They carry over to libraries that have no entry.
type Topics uint32

// The topics.
const (
	AboutAcquire Topics = 1 << iota
	AboutSend
	AboutWrite
	AboutRead
	AboutIdle
	AboutCall
	AboutAwait
	AboutConnect
	AboutClose
	AboutSubscribe
	AboutRetry
	AboutAccept
	AboutLog
	AboutServer
	AboutClient
	AboutPoll
	AboutWorker
	AboutLock
	AboutHelper
	AboutSleep
)

var topicNames = strings.Fields("acquire send write read idle call await connect close subscribe retry accept log server client poll worker lock helper sleep")

// Has reports whether any of the topics in other is in t.
func (t Topics) Has(other Topics) bool { return t&other != 0 }

type namingConventions struct {
	methods, types     map[string]Topics
	handlers, wrappers []glob
	hosts, domains     []string
}

var conventions = sync.OnceValue(func() *namingConventions {
	var file struct {
		Methods, Types     map[string]string
		Handlers, Wrappers []string
		Hosts, Domains     string
	}
	document, _ := data.ReadFile("data/conventions.yaml") // It is embedded.
	if err := yaml.Unmarshal(document, &file); err != nil {
		panic(fmt.Errorf("the built-in catalog is broken: %w", err))
	}
	c := &namingConventions{methods: byWord(file.Methods), types: byWord(file.Types), hosts: strings.Fields(file.Hosts), domains: strings.Fields(file.Domains)}
	for _, pattern := range file.Handlers {
		c.handlers = append(c.handlers, newGlob(pattern))
	}
	for _, pattern := range file.Wrappers {
		c.wrappers = append(c.wrappers, newGlob(pattern))
	}
	return c
})

func byWord(wordsOf map[string]string) map[string]Topics {
	topics := map[string]Topics{}
	for topic, words := range wordsOf {
		for word := range strings.FieldsSeq(words) {
			topics[word] |= 1 << slices.Index(topicNames, topic)
		}
	}
	return topics
}

// MethodTopics returns what the name of a method or function speaks of.
// Java's doSend is only the inner half of a send, where Go's Do makes a call.
func MethodTopics(name string) Topics {
	if rest, ok := strings.CutPrefix(name, "do"); ok && rest != "" && unicode.IsUpper(rune(rest[0])) {
		name = rest
	}
	return topicsOf(name, conventions().methods)
}

// TypeTopics returns what the name of a type or package speaks of.
func TypeTopics(name string) Topics {
	known := conventions().types
	topics := topicsOf(name, known)
	// Go's packages run their words together, as in ratelimiter. A short ending, as in catalog, is chance.
	for start := shortestWord; topics == 0 && start <= len(name)-shortestWord && name == strings.ToLower(name); start++ {
		topics = known[name[start:]]
	}
	return topics
}

const shortestWord = 4

// NamesHandler reports whether a function is named as those that serve one request are.
func NamesHandler(function string) bool { return matchesAny(conventions().handlers, function) }

// NamesLockWrapper reports whether a function is named as those that only pass a call on to a lock are.
func NamesLockWrapper(function string) bool { return matchesAny(conventions().wrappers, function) }

func matchesAny(globs []glob, function string) bool {
	return slices.ContainsFunc(globs, func(g glob) bool { return g.matches(function) })
}

// A Publisher is what a Java module's name says of who wrote it.
type Publisher uint8

// The publishers, from the likeliest to be the application to the least.
const (
	Company    Publisher = iota
	Community            // its domain is one that open projects use, or it has none
	Foundation           // its domain is one that companies seldom use
	Hosted               // it lies under a prefix that many projects share
)

// PublisherOf reads a Java module's name, such as org.apache.kafka.
func PublisherOf(module string) Publisher {
	domain, rest, _ := strings.Cut(module, ".")
	owner, _, _ := strings.Cut(rest, ".")
	switch {
	case IsHost(domain + "." + owner):
		return Hosted
	case domain == "org":
		return Foundation
	case rest == "" || slices.Contains(conventions().domains, domain):
		return Community
	}
	return Company
}

// IsHost reports whether unrelated projects share a package prefix, such as org.apache.
func IsHost(prefix string) bool { return slices.Contains(conventions().hosts, prefix) }

// topicsOf looks up each word of a name, and each two in a row, so that longPoll is "longpoll".
func topicsOf(name string, known map[string]Topics) (topics Topics) {
	previous := ""
	for _, word := range splitWords(name) {
		topics |= known[word] | known[previous+word]
		previous = word
	}
	return topics
}

// splitWords returns "http", "conn" and "pool" for HTTPConnPool2 and for http_conn_pool.
func splitWords(name string) []string {
	var spaced strings.Builder
	isLower := func(i int) bool { return i >= 0 && i < len(name) && unicode.IsLower(rune(name[i])) }
	for i, letter := range name {
		if !unicode.IsLetter(letter) || unicode.IsUpper(letter) && (isLower(i-1) || isLower(i+1)) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(letter) {
			spaced.WriteRune(unicode.ToLower(letter))
		}
	}
	return strings.Fields(spaced.String())
}
