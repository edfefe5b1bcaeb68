package threads

import (
	"bytes"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// awaitPhrases are the ways in which a lock line can say that its thread waits on an object.
var awaitPhrases = [...]struct {
	words    string
	waitMode waitMode
}{
	{"parking to wait for ", parking},
	{"waiting to lock ", entering},
	{"waiting to re-lock in wait() ", entering},
	{"blocked on ", entering},
	{"waiting on ", notified},
	{"sleeping on ", notified},
	{"Blocked trying to get lock: ", entering},
	{"Waiting for notification on: ", notified},
	{"Parking to wait for: ", parking},
}

// lockLine reads a line that starts with a dash and says what the open thread holds or waits on.
func (l *listing) lockLine(line []byte) bool {
	if !l.inThread || line[0] != '-' && line[0] != '^' {
		return false
	}
	line = bytes.TrimLeft(line, "^- \t")
	t, symbols := &l.thread, l.dump.Symbols
	if class, ok := cutPrefix(line, "waiting on the Class initialization monitor for "); ok {
		t.awaited, t.waitMode = lock{class: symbols.InternBytes(class)}, initializing
		return true
	}
	for _, phrase := range awaitPhrases {
		if rest, ok := cutPrefix(line, phrase.words); ok {
			l.await(rest)
			t.waitMode = phrase.waitMode
			return true
		}
	}
	if rest, ok := cutPrefix(line, "locked ", "Holding lock: "); ok {
		held, _ := parseLock(symbols, rest)
		t.held = append(t.held, heldLock{held, l.scanner.Last()})
		l.snapshot.Evidence |= graph.MonitorOwners
		return true
	}
	_, ok := cutPrefix(line, "eliminated ", "lock is eliminated", "Lock released while waiting: ")
	return ok
}

// await reads the object that the open thread waits on, and then its owner if one is named.
func (l *listing) await(b []byte) {
	awaited, rest := parseLock(l.dump.Symbols, b)
	// Some dialects name the object twice, by its hash and then by its class alone.
	if awaited.address != 0 || l.thread.awaited.address == 0 {
		l.thread.awaited = awaited
	}
	l.ownedBy(rest)
}

func (l *listing) ownedBy(b []byte) {
	if by := parseOwner(l.dump.Symbols, b); by != (owner{}) {
		l.locks.claim(l.thread.awaited, by)
		l.snapshot.Evidence |= graph.MonitorOwners
	}
}

// parseLock reads an object in any of its spellings: "<0x1f> (a C)", "<1f> (a C)", "<C@1f>",
// "C@1f" or "0x1f, a C". It is the zero lock if the dump could not name the object.
func parseLock(symbols *graph.Symbols, b []byte) (l lock, rest []byte) {
	b = bytes.TrimLeft(b, " <")
	end := bytes.IndexByte(b, ' ')
	if end < 0 {
		end = len(b)
	}
	word, rest := b[:end], b[end:]
	at := bytes.LastIndexByte(word, '@')
	address, after, ok := parseHex(word[at+1:])
	if at >= 0 {
		return lock{graph.Address(address), internClass(symbols, word[:at])}, rest
	}
	if ok && len(bytes.Trim(after, ">,")) == 0 {
		l.address = graph.Address(address)
	}
	if _, class, found := bytes.Cut(rest, []byte("(")); found {
		rest = class
	} else if l.address == 0 {
		return lock{}, rest
	}
	class, rest, _ := bytes.Cut(bytes.TrimSpace(rest), []byte(")"))
	l.class = internClass(symbols, bytes.TrimPrefix(class, []byte("a ")))
	return l, rest
}

func internClass(symbols *graph.Symbols, class []byte) graph.StringID {
	// What follows a slash in a hidden class's name differs from one process to the next.
	if slash := bytes.IndexByte(class, '/'); slash >= 0 {
		class, _, _ = bytes.Cut(class, []byte("/0x"))
		class = bytes.ReplaceAll(class, []byte("/"), []byte("."))
	}
	return symbols.InternBytes(class)
}

// parseOwner reads what follows a lock, such as `owned by "name" Id=7` or ", owner #7".
func parseOwner(symbols *graph.Symbols, b []byte) owner {
	b, ok := cutPrefix(bytes.TrimLeft(b, " ,"), "owned by", "held by", "which is held by", "owner")
	if !ok {
		return owner{}
	}
	var by owner
	b = bytes.TrimLeft(b, ": ")
	if name, rest, quoted := cutQuoted(b); quoted {
		by.name, b = symbols.InternName(name), bytes.TrimSpace(rest)
	} else if at := bytes.LastIndex(b, []byte(" id=")); at >= 0 {
		b = b[at+1:]
	}
	if digits, ok := cutPrefix(b, "#", "Id=", "id=", "t@", "threadid=", "thread ", "tid="); ok {
		id, _, _ := text.Uint(digits, 10)
		by.id = graph.TaskID(id)
	}
	if by == (owner{}) {
		by.name = symbols.InternName(b)
	}
	return by
}
