package batch

import (
	"strings"
	"testing"
	"time"
)

func TestPlace(t *testing.T) {
	for _, c := range []struct{ pattern, path, service, instance, time string }{
		{"", "goroutine.txt", "", "", ""},
		{"", "pod-1/goroutine.txt", "", "pod-1", ""},
		{"", "eu/cart/pod-1/goroutine-2.txt", "eu/cart", "eu/cart/pod-1", ""},
		{"", "2027-01-03/cart/pod-1/goroutine.txt", "cart", "cart/pod-1", "2027-01-03T00:00:00Z"},
		{"", "cart/pod-1/20270103/goroutine.txt", "cart", "cart/pod-1", "2027-01-03T00:00:00Z"},
		{"", "cart/2027/01/03/pod-1/goroutine.txt", "cart", "cart/pod-1", "2027-01-03T00:00:00Z"},
		{"", "2027/01/03/14/05/cart/pod-1/goroutine.txt", "cart", "cart/pod-1", "2027-01-03T14:05:00Z"},
		{"", "dt=2027-01-03/cart/pod-1/goroutine.txt", "cart", "cart/pod-1", "2027-01-03T00:00:00Z"},
		{"", "year=2027/month=01/day=03/hour=14/cart/pod-1/g.txt", "cart", "cart/pod-1", "2027-01-03T14:00:00Z"},
		{"", "2027-01-03/cart/pod-1/threads-20270103T140506Z.json", "cart", "cart/pod-1", "2027-01-03T14:05:06Z"},
		{"", "cart/pod-1_2027-01-03T14:05:06+02:00/jstack.txt", "cart", "cart/pod-1", "2027-01-03T12:05:06Z"},
		{"", "cart/pod-1/2027-01-03_14-05/jstack.txt", "cart", "cart/pod-1", "2027-01-03T14:05:00Z"},
		{"", "cart/pod-1/2027-01-03/140506/jstack.txt", "cart", "cart/pod-1", "2027-01-03T14:05:06Z"},
		{"", "cart/pod-1/1798985106.txt", "cart", "cart/pod-1", "2027-01-03T14:05:06Z"},
		{"", "pod-1-20270103T140506Z.tar.gz", "", "pod-1", "2027-01-03T14:05:06Z"},
		// These only look like times.
		{"", "2027-01-03/10.0.0.5/goroutine.txt", "", "10.0.0.5", "2027-01-03T00:00:00Z"},
		{"", "2027-01-03/10.20.30.40/goroutine.txt", "", "10.20.30.40", "2027-01-03T00:00:00Z"},
		{"", "2027-01-03/07/goroutine.txt", "", "07", "2027-01-03T00:00:00Z"},
		{"", "cart/i-0a20270103fe/goroutine.txt", "cart", "cart/i-0a20270103fe", ""},
		{"", "cart/pod-20271399/goroutine.txt", "cart", "cart/pod-20271399", ""},

		{"{time}/{service}/{instance}.*", "2027-01-03/cart/pod-1.txt.gz", "cart", "cart/pod-1", "2027-01-03T00:00:00Z"},
		{"{service}/{instance}-{time}.*", "cart/pod-1-20270103-140506.txt", "cart", "cart/pod-1", "2027-01-03T14:05:06Z"},
		{"**/{service}/pods/{instance}", "eu/west/cart/pods/pod-1/dumps/a.txt", "cart", "cart/pod-1", ""},
		{"{service}/{service}/*/{instance}/", "eu/cart/v12/pod-1/a.txt", "eu/cart", "eu/cart/pod-1", ""},
		{"{instance}/{service}", "host-1/cart/a.txt", "cart", "cart/host-1", ""},
		{"*/{service}", "eu/cart/pod-1/a.txt", "cart", "eu/cart/pod-1", ""},
		{"*/{service}.txt", "host-1/cart.txt", "cart", "host-1/cart", ""},
		{"(é)+/{instance}", "(é)+/pod-1/a.txt", "", "pod-1", ""},
	} {
		pattern, err := ParsePattern(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		got, matches := pattern.place(c.path)
		var at string
		if !got.time.IsZero() {
			at = got.time.Format(time.RFC3339)
		}
		if !matches || got.service != c.service || got.instance != c.instance || at != c.time {
			t.Errorf("%q on %s: service %q, instance %q, time %q, matches %v", c.pattern, c.path, got.service, got.instance, at, matches)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, text := range []string{"{pod}/x", "{service", "*/*", "{service}}"} {
		if _, err := ParsePattern(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func FuzzPlace(f *testing.F) {
	f.Add("{time}/{instance}", "2027-01-03-02:00/a/b")
	f.Add("", "dt=20270103/1798985106123/x")
	f.Fuzz(func(t *testing.T, text, path string) {
		if pattern, err := ParsePattern(text); err == nil {
			if found, _ := pattern.place(path); text == "" && !strings.HasPrefix(found.instance, found.service) && !strings.Contains(path, ".") && !strings.Contains(path, "//") {
				t.Errorf("instance %q is not in service %q", found.instance, found.service)
			}
		}
	})
}

func TestParseShard(t *testing.T) {
	for _, c := range []struct {
		text, index string
		want        Shard
	}{
		{"3/16", "5", Shard{3, 16}}, {"/16", "5", Shard{5, 16}}, {"16", "5", Shard{5, 16}},
		{text: "16"}, {text: "4/4"}, {text: "-1/4"}, {text: "0/0"}, {text: "a/b"}, {text: "0/99999"}, {text: "/4", index: "4"},
	} {
		if got, err := ParseShard(c.text, c.index); got != c.want || (err != nil) != (c.want == Shard{}) {
			t.Errorf("%q with index %q: %v, %v", c.text, c.index, got, err)
		}
	}
}
