package identity

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestCompareNames(t *testing.T) {
	if names := []string{"a", "a.txt", "a-02.txt", "a-2.txt", "a-10.txt", "b1/9", "b01/10"}; !slices.IsSortedFunc(names, CompareNames) {
		t.Errorf("got %q", slices.SortedFunc(slices.Values(names), CompareNames))
	}
}

func TestLocate(t *testing.T) {
	for _, c := range []struct{ path, folder, at string }{
		{"pod/g.txt", "pod", ""},
		{"2027-01-03/g.txt", "", "2027-01-03T00:00:00Z"},
		{"/dumps/2027/01/03/14/pod/g.txt", "/dumps/pod", "2027-01-03T14:00:00Z"},
		{"pod/20270104T143425.976Z/g.txt", "pod", "2027-01-04T14:34:25.976Z"},
		{"pod/stacks-2026-05-02T100001+0800.log", "pod", "2026-05-02T02:00:01Z"},
		{"pod/threaddump-1773740467212.tdump", "pod", "2026-03-17T09:41:07.212Z"},
		{"before/pod/0003/g.txt", "pod", ""},
		{"build-20261399000000/g.txt", "build-20261399000000", ""},
	} {
		where, at := Locate(c.path), ""
		if !where.Time.IsZero() {
			at = where.Time.Format(time.RFC3339Nano)
		}
		if where.Folder != c.folder || at != c.at {
			t.Errorf("%s is in %q at %q", c.path, where.Folder, at)
		}
	}
}

func TestNamesOfOneProcessOrOfTwo(t *testing.T) {
	for want, pairs := range map[string][][2]string{
		"one": {
			{"dump.txt", "dump2.txt"}, {"a.txt", "b.txt"}, {"cart-first.txt", "cart-second.txt"}, {"cartBefore.prof", "cartAfter.prof"},
			{"cart-0s.txt", "cart-5min.txt"}, {"cart_10-59-58.txt", "cart_11-00-08.txt"}, {"cart-001.txt", "cart-002.txt"},
			{"goroutine.txt", "goroutine (1).txt"}, {"t0.pb.gz", "t1.pb.gz"}, {"pprof.cart.goroutine.001.pb.gz", "pprof.cart.goroutine.002.pb.gz"},
			{"cart-x2kqp-20260502T100000Z.txt", "cart-x2kqp-20260502T100030Z.txt"}, {"jstack_1_1777000000", "jstack_2_1777000010"},
			{"javacore.20260317.094107.4120.0001.txt", "javacore.20260317.094137.4120.0002.txt"}, {"cart-10h59.txt", "cart-11h04.txt"},
			{"cart-2027-01-03.txt", "cart-2027-01-04.txt"}, {"web-0.txt", "web-0 (1).txt"},
		},
		"either": {{"web-0.txt", "web-1.txt"}, {"cart-1.debug2.txt", "cart-2.debug2.txt.gz"}, {"goroutine-web-a", "goroutine-web-b"}, {"web01-2027-01-03", "web02-2027-01-03"}},
		"two": {
			{"web-6d9f7-c7tzn.goroutine.txt", "web-6d9f7-x2kqp.goroutine.txt"}, {"cart.txt", "search.txt"}, {"node1.txt", "node2.txt"},
			{"pod-a.txt", "pod-b.txt"}, {"10.0.3.7.txt", "10.0.3.8.txt"}, {"web-0-20260502-100000", "web-1-20260502-100001"},
			{"previous.log", "current.log"}, {"pods/a/g-1.txt", "pods/b/g-2.txt"}, {"web-0.dump-1", "web-1.dump-1"},
		},
	} {
		for _, pair := range pairs {
			a, b, got := ReadName(pair[0]), ReadName(pair[1]), "one"
			if a.Folder != b.Folder || a.Subject != b.Subject {
				got = "two"
			} else if a.Ordinal != b.Ordinal {
				got = "either"
			}
			if got != want {
				t.Errorf("%q are of %s, want %s: %+v and %+v", pair, got, want, a, b)
			}
		}
	}
}

func TestRotatedLogs(t *testing.T) {
	for paths, want := range map[string]string{
		"app.log app.log.1 app.log.10.gz app.log.2.gz":            "app.log.10.gz app.log.2.gz app.log.1 app.log",
		"0.log 0.log.20270104-100000.gz 0.log.20270104-090000.gz": "0.log.20270104-090000.gz 0.log.20270104-100000.gz 0.log",
		"syslog syslog-20270102 a/x.log a/x.log.1 b/x.log":        "syslog-20270102 syslog; a/x.log.1 a/x.log",
		"app.log.1 app.log.1.gz app.log.2":                        "app.log.2 app.log.1 app.log.1.gz",
		// These are series, which count upwards.
		"jstack.log.1 jstack.log.2":       "",
		"goroutine goroutine.1":           "",
		"block.out block.out.1":           "",
		"app.log app.log.gz app.log.4711": "",
	} {
		names := strings.Fields(paths)
		var logs []string
		for _, log := range RotatedLogs(names) {
			var parts []string
			for _, i := range log {
				parts = append(parts, names[i])
			}
			logs = append(logs, strings.Join(parts, " "))
		}
		if got := strings.Join(logs, "; "); got != want {
			t.Errorf("%s: got %q, want %q", paths, got, want)
		}
	}
}

func FuzzReadName(f *testing.F) {
	f.Add("dt=20270103/1798985106123/web-0 (1).log.2.gz")
	f.Fuzz(func(t *testing.T, path string) {
		if name := ReadName(path); name.Compare(name) != 0 || len(RotatedLogs([]string{path, path})) > 0 {
			t.Errorf("%+v differs from itself", name)
		}
	})
}
