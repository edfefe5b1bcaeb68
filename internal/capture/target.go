package capture

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Target is a process to capture.
type Target struct {
	name string // for people, so without credentials
	pid  int

	started string // if not empty, only the process that started then is meant, and no later one with its pid

	core, executable string // paths

	url       *url.URL   // the server, with credentials and query but no path
	endpoints []endpoint // where its dump may be, the likeliest first
	address   netip.Addr // if valid, the one of its host's addresses that is meant
}

// Name says which process is meant, without credentials.
func (t Target) Name() string { return t.name }

// Host returns the name or address of the target's machine. It is empty for a process on this one.
func (t Target) Host() string {
	switch {
	case t.address.IsValid():
		return t.address.String()
	case t.url != nil:
		return t.url.Hostname()
	}
	return ""
}

// Key is a file name that is the same for the same target in every run of taskdump, and for no other.
func (t Target) Key() string {
	return fmt.Sprintf("%s-%08x", folderNames([]Target{t})[0], crc32.ChecksumIEEE([]byte(t.name+" "+t.started)))
}

// At returns the instance of a URL target at one address of its host. Its certificate must still be the host's.
func (t Target) At(address netip.Addr) Target {
	port := cmp.Or(t.url.Port(), map[string]string{"http": "80", "https": "443"}[t.url.Scheme])
	t.address = address.Unmap()
	t.name = net.JoinHostPort(t.address.String(), port) + strings.TrimPrefix(t.name, t.url.Host)
	return t
}

// argument returns what names the target on a command line, without credentials.
func (t Target) argument() string {
	if !t.isLive() {
		return ""
	} else if t.url == nil {
		return "--pid " + strconv.Itoa(t.pid)
	}
	return t.url.Scheme + "://" + t.url.Host
}

// An endpoint is a path that may give a dump.
type endpoint struct {
	path     string
	actuator bool // otherwise pprof
}

const (
	pprofFolder, pprofDump       = "/debug/pprof", "/goroutine"
	actuatorFolder, actuatorDump = "/actuator", "/threaddump"
)

// PID returns the target for a Go program or a JVM on this machine.
func PID(pid int) (Target, error) {
	if pid <= 0 { // To jcmd, 0 means every JVM.
		return Target{}, fmt.Errorf("%d is not a process id", pid)
	}
	return Target{name: "pid " + strconv.Itoa(pid), pid: pid}, nil
}

// IsURL reports whether text is an HTTP URL, or a HOST:PORT that may stand for one.
func IsURL(text string) bool {
	if scheme, _, ok := strings.Cut(text, "://"); ok && !strings.ContainsAny(scheme, "/?") {
		return strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")
	}
	authority, _, _ := strings.Cut(text, "/")
	_, port, err := net.SplitHostPort(authority[strings.LastIndex(authority, "@")+1:])
	_, portErr := strconv.ParseUint(port, 10, 16)
	return err == nil && portErr == nil
}

// URL returns the target for a Go pprof server or a Spring actuator. The text may name the server,
// the folder of its endpoints, or any one of them. An error never quotes it, since it may hold a password.
func URL(text string) (Target, error) {
	if !IsURL(text) {
		return Target{}, errors.New("a target is a URL such as http://127.0.0.1:6060, or --pid N")
	}
	if lower := strings.ToLower(text); !strings.HasPrefix(lower, "http://") && !strings.HasPrefix(lower, "https://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	// A slash in a password makes a host and port of what comes before it, and a path of the rest.
	if err != nil || u.Host == "" || u.Port() != "" && strings.Contains(u.EscapedPath()+u.Fragment, "@") {
		return Target{}, errors.New("a URL is malformed; percent-encode any / ? # or % in a password")
	}
	if u.Hostname() == "" {
		u.Host = "localhost" + u.Host
	}
	prefix, endpoints := locate(strings.TrimSuffix(path.Clean("/"+u.Path), "/"))
	query := u.Query()
	for _, ours := range []string{"debug", "seconds", "gc"} {
		query.Del(ours)
	}
	server := &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, RawQuery: query.Encode()}
	return Target{name: u.Host + prefix, url: server, endpoints: endpoints}, nil
}

// locate returns the part of a path that says which process is meant, and where its dump may be.
// The path itself is never fetched unless it is a dump's: it may be cmdline, env or heapdump.
func locate(given string) (prefix string, endpoints []endpoint) {
	if i := strings.LastIndex(given+"/", pprofFolder+"/"); i >= 0 {
		return given[:i], []endpoint{{path: given[:i] + pprofFolder + pprofDump}}
	}
	if i := strings.LastIndex(given+"/", actuatorFolder+"/"); i >= 0 {
		return given[:i], []endpoint{{given[:i] + actuatorFolder + actuatorDump, true}}
	}
	if dump := "/" + path.Base(given); dump == pprofDump || dump == actuatorDump {
		return strings.TrimSuffix(given, dump), []endpoint{{given, dump == actuatorDump}}
	}
	return given, []endpoint{
		{path: given + pprofFolder + pprofDump},
		{path: given + pprofDump},
		{given + actuatorFolder + actuatorDump, true},
		{given + actuatorDump, true},
	}
}

// Distinct drops repeats, which would pause one process twice and count it as two.
func Distinct(targets []Target) []Target {
	var kept []Target
	for _, target := range targets {
		if !slices.ContainsFunc(kept, target.Same) {
			kept = append(kept, target)
		}
	}
	// Targets that differ only in their query, as those behind a gateway do, still need names of their own.
	uses := map[string]int{}
	for i, target := range kept {
		if uses[target.name]++; uses[target.name] > 1 {
			kept[i].name = fmt.Sprintf("%s (%d)", target.name, uses[target.name])
		}
	}
	return kept
}

// Same reports whether two targets name one process in one way.
func (t Target) Same(other Target) bool {
	return t.name == other.name && t.pid == other.pid && (t.url == nil || t.url.RawQuery == other.url.RawQuery)
}

// folderNames gives each target a name that is its own, and that any file system and shell takes.
func folderNames(targets []Target) []string {
	const longest = 120
	var names []string
	for _, target := range targets {
		words := strings.FieldsFunc(strings.ToLower(target.name), func(r rune) bool {
			return r != '.' && (r < '0' || r > '9') && (r < 'a' || r > 'z')
		})
		stem := strings.Join(words, "-")
		if stem = stem[:min(len(stem), longest)]; stem == "" || stem[0] == '.' {
			stem = "host" + stem
		}
		name := stem
		for n := 2; slices.Contains(names, name); n++ {
			name = stem + "-" + strconv.Itoa(n)
		}
		names = append(names, name)
	}
	return names
}
