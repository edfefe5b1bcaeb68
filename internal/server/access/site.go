// Package access decides who may use the server, and under which names it is known.
package access

import (
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// A Site is the addresses by which the server is reached. A Host header is the client's word, so
// it counts only if it is one of them.
type Site struct {
	Base        *url.URL          // the public address, from [ParseURL]; nil if there is none
	Names       []string          // this machine's, besides loopback
	Certificate *x509.Certificate // nil without TLS
}

// ParseURL checks the address of a server, and returns it with no slash at its end.
func ParseURL(text string) (*url.URL, error) {
	// No error quotes the text, which may hold a password.
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/"))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New("it must be an address such as https://taskdump.example.com or http://127.0.0.1:7070")
	case u.User != nil || u.RawQuery != "" || u.ForceQuery || u.Fragment != "":
		return nil, errors.New("it must have no user, password, query or fragment")
	}
	return u, nil
}

// Link returns the full address of a path, for the client of r to pass on.
func (s Site) Link(r *http.Request, path string) string {
	if s.Base != nil {
		return s.Base.String() + path
	}
	link := url.URL{Scheme: schemeOf(r), Host: r.Host, Path: path}
	if !s.knows(r) {
		link.Host = localAddress(r).String()
	}
	return link.String()
}

// knows reports whether the Host of r is this server's. Any port will do, since a tunnel changes it.
func (s Site) knows(r *http.Request) bool {
	parsed, err := url.Parse("//" + r.Host)
	if err != nil || parsed.Host != r.Host {
		return false
	}
	name := strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
	if ip, err := netip.ParseAddr(name); err == nil && (ip.IsLoopback() || ip == localAddress(r).Addr()) {
		return true
	}
	is := func(known string) bool { return strings.EqualFold(known, name) }
	return name != "" && (is("localhost") || slices.ContainsFunc(s.Names, is) ||
		s.Base != nil && is(s.Base.Hostname()) ||
		s.Certificate != nil && s.Certificate.VerifyHostname(name) == nil)
}

// sameOrigin reports whether r comes from one of this server's own pages, or from no page at all.
func (s Site) sameOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		// Following a link from elsewhere is what links are for.
		from := r.Header.Get("Sec-Fetch-Site")
		return r.Method == http.MethodGet || r.Method == http.MethodHead || from != "cross-site" && from != "same-site"
	}
	// A proxy may have taken off TLS, so the scheme of the request says nothing of a secure origin.
	return strings.EqualFold(origin, schemeOf(r)+"://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host) ||
		s.Base != nil && strings.EqualFold(origin, originOf(s.Base))
}

// secure reports whether the browser's end of r uses TLS.
func (s Site) secure(r *http.Request) bool {
	return r.TLS != nil || s.Base != nil && s.Base.Scheme == "https"
}

func originOf(u *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(u.Host, usualPort)
}

func schemeOf(r *http.Request) string {
	if r.TLS != nil {
		return "https"
	}
	return "http"
}

// localAddress returns the address that the client connected to.
func localAddress(r *http.Request) netip.AddrPort {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return netip.AddrPortFrom(local.AddrPort().Addr().Unmap(), local.AddrPort().Port())
}
