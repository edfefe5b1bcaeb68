package watch

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"taskdump/internal/capture"
)

// listed asks a discovery once.
func listed(t *testing.T, d *discovery) string {
	targets, _ := d.targets(t.Context())
	var lines []string
	for _, target := range targets {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(target.Name(), " ", target.Service, " ", target.Release)))
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

func discoveryOf(source Source) *discovery {
	return newDiscovery(Config{Sources: []Source{source}, Capture: capture.Options{Timeout: time.Minute}, Log: slog.New(slog.DiscardHandler)}, newMeter())
}

// A zone is what a name server says of any name.
type zone struct {
	code      dnsmessage.RCode
	addresses []string
}

// resolverOf returns a resolver that asks only a name server on loopback.
func resolverOf(t *testing.T, current *atomic.Pointer[zone]) *net.Resolver {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = server.Close() })
	go func() {
		for packet := make([]byte, 1500); ; {
			n, client, err := server.ReadFrom(packet)
			var m dnsmessage.Message
			if err != nil || m.Unpack(packet[:n]) != nil {
				return
			}
			z, question := current.Load(), m.Questions[0]
			m.Response, m.RecursionAvailable, m.RCode = true, true, z.code
			for _, text := range z.addresses {
				answer := dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}}
				if address := netip.MustParseAddr(text); address.Is4() && question.Type == dnsmessage.TypeA {
					answer.Body = &dnsmessage.AResource{A: address.As4()}
				} else if address.Is6() && question.Type == dnsmessage.TypeAAAA {
					answer.Body = &dnsmessage.AAAAResource{AAAA: address.As16()}
				} else {
					continue
				}
				m.Answers = append(m.Answers, answer)
			}
			reply, _ := m.Pack()
			_, _ = server.WriteTo(reply, client)
		}
	}()
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "udp", server.LocalAddr().String())
	}}
}

func TestDNSFollowsTheAddressesAndOutlivesItsServer(t *testing.T) {
	var current atomic.Pointer[zone]
	all, err := capture.URL("http://ada:secret@pods.test:6060/admin")
	check(t, err)
	d := discoveryOf(DNS(all, resolverOf(t, &current)))
	for _, step := range []struct {
		zone zone
		want string
	}{
		{zone{addresses: []string{"127.0.0.2", "127.0.0.1", "::1"}}, "127.0.0.1:6060/admin pods.test, 127.0.0.2:6060/admin pods.test"},
		{zone{addresses: []string{"::1"}}, "[::1]:6060/admin pods.test"},
		{zone{code: dnsmessage.RCodeServerFailure}, "[::1]:6060/admin pods.test"},
		{zone{code: dnsmessage.RCodeNameError}, ""},
	} {
		if current.Store(&step.zone); listed(t, d) != step.want {
			t.Errorf("%v gave %q", step.zone, listed(t, d))
		}
	}
}

func TestAFileIsReadAgainAndItsDamageLosesNoTarget(t *testing.T) {
	name := filepath.Join(t.TempDir(), "targets")
	d := discoveryOf(File(name))
	const both = "127.0.0.1:1 shop v42, 127.0.0.2:1 cart"
	for _, step := range []struct{ content, want string }{
		{"[\n\t" + `{"targets": ["127.0.0.1:1"], "labels": {"service": "sh\nop", "job": "x", "release": "v42"}},` +
			`{"targets": ["https://ada:secret@127.0.0.2:1"], "labels": {"job": "cart"}}]`, both},
		{`[{"targets": ["127.`, both},
		{"", both},
		{"- targets: [127.0.0.3:1]", "127.0.0.3:1 127.0.0.3:1"},
		{`- targets: ["127.0.0.3:1/?pod=a", "127.0.0.3:1/?pod=a", "127.0.0.3:1/?pod=b"]`, "127.0.0.3:1 (2) 127.0.0.3:1, 127.0.0.3:1 127.0.0.3:1"},
		{"[]", ""},
	} {
		if check(t, os.WriteFile(name, []byte(step.content), 0o600)); listed(t, d) != step.want {
			t.Errorf("%s gave %q", step.content, listed(t, d))
		}
	}
}
