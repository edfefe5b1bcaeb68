package stamp

import (
	"testing"
	"time"
)

func TestFind(t *testing.T) {
	for _, test := range []struct{ text, at, rest string }{
		{"nats-20270102T172046.txt", "2027-01-02T17:20:46Z", "nats-.txt"},
		{"stacks-2026-05-02T100001+0800.log", "2026-05-02T02:00:01Z", "stacks-.log"},
		{"2027_01_02_17_16_55_13141", "2027-01-02T17:16:55Z", "_13141"},
		{"[2026-05-02 10:00:01,120] INFO", "2026-05-02T10:00:01.12Z", "[] INFO"},
		{"threaddump-1773740467212.tdump", "2026-03-17T09:41:07.212Z", "threaddump-.tdump"},
		{"dump-1773740467", "2026-03-17T09:41:07Z", "dump-"},
		{"build-20261399000000", "0001-01-01T00:00:00Z", "build-20261399000000"},
		{"goroutine-12.txt", "0001-01-01T00:00:00Z", "goroutine-12.txt"},
	} {
		at, start, end := Find(test.text)
		if rest := test.text[:start] + test.text[end:]; at.Format(time.RFC3339Nano) != test.at || rest != test.rest {
			t.Errorf("Find(%q) = %v, leaving %q", test.text, at, rest)
		}
	}
}
