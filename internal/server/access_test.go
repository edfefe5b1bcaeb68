package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taskdump/internal/server/access"
	st "taskdump/internal/server/servertest"
)

func (s *running) signIn(given, next string, headers ...string) st.Answer {
	body := strings.NewReader(url.Values{"token": {given}, "next": {next}}.Encode())
	return s.do(http.MethodPost, "/signin", body, append(headers, "Content-Type: application/x-www-form-urlencoded")...)
}

func cookieOf(t *testing.T, answer st.Answer) (cookie *http.Cookie, header string) {
	t.Helper()
	cookie = st.Must(http.ParseSetCookie(answer.Want(t, http.StatusSeeOther).Header.Get("Set-Cookie")))
	return cookie, "Cookie: " + cookie.Name + "=" + cookie.Value
}

func TestOtherAddressesNeedAToken(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	for _, addr := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, err := Listen(t.Context(), Config{Addr: addr, DataDir: dir}); err == nil || !strings.Contains(err.Error(), "TASKDUMP_TOKEN") {
			t.Errorf("%s gives %v", addr, err)
		}
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("a server that did not start made its folder")
	}
}

func TestEverythingButHealthNeedsTheToken(t *testing.T) {
	s := start(t, withToken)
	created := s.upload("", st.Deadlock(), bearer)
	for _, route := range []string{
		"GET /", "GET /r/" + created.ID, "GET /findings/" + created.Findings[0].ID, "GET /metrics", "GET /nowhere", "GET /signin",
		"GET " + reports, "GET " + reports + "?token=" + token, "POST " + reports, "PUT " + reports, "GET /r/" + created.ID + "/delete", "POST /r/" + created.ID + "/delete", "DELETE /api/v1/uploads/key", "GET /api/v1/openapi.yaml",
		"GET " + reports + "/" + created.ID, "DELETE " + reports + "/" + created.ID, "GET /api/v1/findings/" + created.Findings[0].ID,
	} {
		method, path, _ := strings.Cut(route, " ")
		for _, header := range []string{html, "Authorization: Bearer", bearer + "x", "Authorization: " + token, "Cookie: taskdump=" + token, "Cookie: taskdump="} {
			if answer := s.do(method, path, nil, header); answer.Status != http.StatusUnauthorized || strings.Contains(string(answer.Body), "Accounts") {
				t.Errorf("%s with %q gives %d", route, header, answer.Status)
			}
		}
	}
	s.get("/healthz", "Host: probe.example").Want(t, http.StatusOK)
	s.get("/metrics", "Authorization: bearer "+token).Want(t, http.StatusOK)
	s.stop()
	if log := s.log.String(); strings.Contains(log, token) || strings.Contains(log, created.ID) || !strings.Contains(log, "status=401") {
		t.Errorf("the log is\n%s", log)
	}
}

func TestWithoutATokenOtherSitesAreRefused(t *testing.T) {
	s := start(t)
	for _, header := range []string{
		"Host: other.example", "Host: localhost.other.example", "Host: 127.0.0.1.other.example:80",
		"Origin: http://other.example", "Origin: null", "Origin: http://127.0.0.1:1",
	} {
		s.get(reports, header).Want(t, http.StatusForbidden)
		s.get("/", header, html).Want(t, http.StatusForbidden)
		s.post("", st.Deadlock(), header).Want(t, http.StatusForbidden)
	}
	s.post("", st.Deadlock(), "Sec-Fetch-Site: cross-site").Want(t, http.StatusForbidden)
	s.wantStored(0)
	s.get("/", "Sec-Fetch-Site: cross-site").Want(t, http.StatusOK)
	for _, host := range []string{"localhost:9000", "LOCALHOST", "[::1]:7070"} {
		if link := s.upload("", st.Deadlock(), "Host: "+host, "Origin: http://"+host).URL; !strings.HasPrefix(link, "http://"+host+"/r/") {
			t.Errorf("through %s the link is %s", host, link)
		}
	}
}

func TestASession(t *testing.T) {
	s := start(t, withToken)
	created := s.upload("", st.Deadlock(), bearer)
	page := "r/" + created.ID
	s.get("/"+page, html).Want(t, http.StatusUnauthorized, `name="next" value="`+page+`"`)
	if s.signIn("wrong", page).Want(t, http.StatusUnauthorized, "not this server").Header.Get("Set-Cookie") != "" {
		t.Error("a wrong token got a cookie")
	}
	s.signIn(token, page, "Origin: https://other.example").Want(t, http.StatusForbidden)
	for next, want := range map[string]string{
		page: "./" + page, "?service=a+b": "./?service=a+b", "?tag=a:b/c,d@é&x=[1]|//..": "./?tag=a:b/c,d@é&x=[1]|//..",
		"api/v1/reports?limit=1": "./api/v1/reports?limit=1", "r/%2e%2e/%2E%2e/x": "./",
		"//other.example": "./", "https://other.example": "./", `\\other.example`: "./", "../../x": "./", "r/x\r\nA: b": "./",
	} {
		if got := s.signIn(token, next).Header.Get("Location"); got != want {
			t.Errorf("after signing in for %q the browser goes to %q", next, got)
		}
	}

	cookie, session := cookieOf(t, s.signIn(token, ""))
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure || strings.Contains(cookie.Value, token) {
		t.Errorf("the cookie is %v", cookie)
	}
	s.get("/"+page, session).Want(t, http.StatusOK)
	s.do(http.MethodDelete, reports+"/"+created.ID, nil, session, "Origin: http://127.0.0.1:1").Want(t, http.StatusForbidden)
	s.post("", st.Deadlock(), session, "Sec-Fetch-Site: same-site").Want(t, http.StatusForbidden)
	s.upload("", st.Deadlock(), session, "Origin: "+s.URL())
	s.do(http.MethodPost, "/signout", nil, session).Want(t, http.StatusSeeOther)
	s.get("/"+page, session).Want(t, http.StatusUnauthorized)
}

func TestLinksIgnoreAnUnknownHost(t *testing.T) {
	s := start(t, withToken)
	if link := s.upload("", st.Deadlock(), bearer, "Host: other.example", "X-Forwarded-Host: other.example").URL; !strings.HasPrefix(link, s.URL()+"/r/") {
		t.Errorf("the link is %s", link)
	}
}

func TestBehindAProxy(t *testing.T) {
	proxy := httptest.NewUnstartedServer(nil)
	base := "https://" + proxy.Listener.Addr().String() + "/tools/taskdump"
	s := start(t, withToken, func(c *Config) { c.BaseURL = st.Must(access.ParseURL(base + "/")) })
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(st.Must(url.Parse(s.URL()))) }}
	proxy.StartTLS()
	defer proxy.Close()

	created := s.upload("", st.Deadlock(), bearer, "Origin: "+proxy.URL) // as from a proxy that takes the path off
	cookie, session := cookieOf(t, s.signIn(token, ""))
	if created.URL != base+"/r/"+created.ID || !cookie.Secure || !strings.HasPrefix(cookie.Name, "__Host-") {
		t.Errorf("the link is %s, and the cookie %v", created.URL, cookie)
	}
	st.Must(st.Send(proxy.Client(), http.MethodGet, created.URL, nil, session)).Want(t, http.StatusOK, "Accounts.Balance")
	st.Must(st.Send(proxy.Client(), http.MethodGet, base, nil, session)).Want(t, http.StatusOK, `href="./r/`+created.ID)
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // It has a certificate for example.com, and a client that trusts it.
	lender.Close()
	s := start(t, withToken, func(c *Config) { c.Certificate = &lender.TLS.Certificates[0] })
	s.client.Transport = lender.Client().Transport
	if link := s.upload("", st.Deadlock(), bearer, "Host: example.com").URL; !strings.HasPrefix(link, "https://example.com/r/") {
		t.Errorf("the link is %s", link)
	}
	if cookie, _ := cookieOf(t, s.signIn(token, "")); !cookie.Secure {
		t.Errorf("the cookie is %v", cookie)
	}
}

func TestPagesCarryAStrictPolicy(t *testing.T) {
	s := start(t, withToken)
	created := s.upload("?service="+url.QueryEscape("<i>\u202e"), st.Deadlock(), bearer)
	for _, answer := range []st.Answer{
		s.get("/", html), s.get("/", html, bearer), s.get("/nowhere", html, bearer), s.get("/?service=%22%3E%3Ci%3E", html, bearer),
		s.get("/r/"+created.ID, bearer), s.get("/findings/"+created.Findings[0].ID, bearer),
	} {
		policy := answer.Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") ||
			answer.Header.Get("Referrer-Policy") != "same-origin" || answer.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("the headers are %v", answer.Header)
		}
		if page := string(answer.Body); strings.Contains(page, "<i>\u202e") || strings.Contains(page, `"><i>`) || strings.Contains(page, "\u202e") {
			t.Errorf("a tag is not escaped in\n%s", page[strings.Index(page, "<body"):])
		}
	}
}

func TestGuessesAtAShortTokenAreThrottled(t *testing.T) {
	guess := func(s *running, distinct int) {
		for i := range 30 {
			s.get(reports, fmt.Sprint("Authorization: Bearer guess", i%distinct))
		}
	}
	s := start(t, withToken)
	guess(s, 1) // as a job with a stale token does
	_, session := cookieOf(t, s.signIn(token, ""))
	guess(s, 30)
	s.get(reports, bearer).Want(t, http.StatusTooManyRequests, "wrong tokens")
	s.signIn(token, "").Want(t, http.StatusTooManyRequests)
	s.get(reports, session).Want(t, http.StatusOK)

	long := start(t, func(c *Config) { c.Token = token + token })
	guess(long, 30)
	long.get(reports, bearer+token).Want(t, http.StatusOK)
}

func TestAProxyNeedsATokenUnlessItSignsPeopleIn(t *testing.T) {
	base := st.Must(access.ParseURL("https://taskdump.example"))
	if _, err := Listen(t.Context(), Config{Addr: "127.0.0.1:0", DataDir: t.TempDir(), BaseURL: base}); err == nil || !strings.Contains(err.Error(), "TASKDUMP_TOKEN") {
		t.Errorf("without a token: %v", err)
	}
	start(t, func(c *Config) { c.BaseURL, c.ProxySignsIn = base, true }).get("/").Want(t, http.StatusOK)
}
