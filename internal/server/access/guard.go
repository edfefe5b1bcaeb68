package access

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"taskdump/internal/server/refusal"
)

const sessionLength = 7 * 24 * time.Hour

// A Guard admits requests. With a token it asks for that token, or for a browser that has signed in
// with it. Without one the server is on loopback, and the guard keeps out other sites' pages.
type Guard struct {
	site    Site
	token   *secret   // nil for none
	guesses *throttle // nil if the token is too long to guess

	mutex    sync.Mutex
	sessions map[secret]time.Time // when each ends
}

// A secret is held as its hash, so that the time to compare or find it tells nothing of it.
type secret [sha256.Size]byte

func secretOf(text string) secret { return sha256.Sum256([]byte(strings.TrimSpace(text))) }

// NewGuard returns a guard that asks for token, unless that is empty.
func NewGuard(site Site, token string) *Guard {
	g := &Guard{site: site, sessions: map[secret]time.Time{}}
	if token != "" {
		g.token = new(secretOf(token))
	}
	if len(token) < unguessable {
		g.guesses = &throttle{}
	}
	return g
}

// HasToken reports whether browsers must sign in.
func (g *Guard) HasToken() bool { return g.token != nil }

// Admit returns why r may not be served. An open route needs no token.
func (g *Guard) Admit(r *http.Request, open bool) error {
	if !g.HasToken() && !g.site.knows(r) {
		return refusal.New(http.StatusForbidden, "without TASKDUMP_TOKEN the server answers only to localhost, not to this Host")
	}
	if g.HasToken() && !open {
		if err := g.authorize(r); err != nil {
			return err
		}
	}
	if !g.site.sameOrigin(r) {
		return refusal.New(http.StatusForbidden, "the request comes from a page of another Origin; behind a proxy, set --base-url")
	}
	return nil
}

// ErrWrongToken refuses a request that has neither the token nor a session.
var ErrWrongToken = refusal.New(http.StatusUnauthorized, "the token is missing or wrong: send it as Authorization: Bearer")

func (g *Guard) authorize(r *http.Request) error {
	g.mutex.Lock()
	signedIn := time.Now().Before(g.sessions[g.sessionOf(r)])
	g.mutex.Unlock()
	if signedIn {
		return nil
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return g.checkToken(token)
	}
	return ErrWrongToken
}

func (g *Guard) checkToken(text string) error {
	given := secretOf(text)
	right := g.HasToken() && subtle.ConstantTimeCompare(given[:], g.token[:]) == 1
	if g.guesses != nil {
		if err := g.guesses.try(given, right, time.Now()); err != nil {
			return err
		}
	}
	if !right {
		return ErrWrongToken
	}
	return nil
}

// SignIn gives the browser a session if token is right. Sessions end with the process.
func (g *Guard) SignIn(w http.ResponseWriter, r *http.Request, token string) error {
	if err := g.checkToken(token); err != nil {
		return err
	}
	session, now := rand.Text(), time.Now()
	g.mutex.Lock()
	defer g.mutex.Unlock()
	maps.DeleteFunc(g.sessions, func(_ secret, end time.Time) bool { return end.Before(now) })
	g.sessions[secretOf(session)] = now.Add(sessionLength)
	http.SetCookie(w, g.cookie(r, session, int(sessionLength.Seconds())))
	return nil
}

// SignOut ends the browser's session.
func (g *Guard) SignOut(w http.ResponseWriter, r *http.Request) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	delete(g.sessions, g.sessionOf(r))
	http.SetCookie(w, g.cookie(r, "", -1))
}

func (g *Guard) sessionOf(r *http.Request) secret {
	cookie, err := r.Cookie(g.cookie(r, "", 0).Name)
	if err != nil {
		return secret{}
	}
	return secretOf(cookie.Value)
}

// cookie is Lax, so that a link in a chat opens signed in. The Origin check covers what changes anything.
func (g *Guard) cookie(r *http.Request, value string, seconds int) *http.Cookie {
	cookie := &http.Cookie{Name: "taskdump", Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if g.site.secure(r) {
		cookie.Name, cookie.Secure = "__Host-taskdump", true
	}
	return cookie
}
