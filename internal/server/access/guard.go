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

// A Role is what a client may do. Each includes those before it.
type Role int

// The roles.
const (
	Stranger Role = iota // may use the open routes
	Reader               // may open reports and lists
	Writer               // may also upload and delete
)

// Tokens are the secrets that give a role. Either may be empty, but Read only counts beside Write.
type Tokens struct{ Write, Read string }

// A Guard admits requests. With tokens it asks for one of them, or for a browser that has signed in
// with one. Without any the server is on loopback, and the guard keeps out other sites' pages.
type Guard struct {
	site    Site
	tokens  []token   // empty for none
	guesses *throttle // nil if every token is too long to guess

	mutex    sync.Mutex
	sessions map[secret]session
}

type token struct {
	secret    secret
	role      Role
	guessable bool
}

type session struct {
	role Role
	end  time.Time
}

// A secret is held as its hash, so that the time to compare or find it tells nothing of it.
type secret [sha256.Size]byte

func secretOf(text string) secret { return sha256.Sum256([]byte(strings.TrimSpace(text))) }

// NewGuard returns a guard that asks for one of the tokens, unless there is none.
func NewGuard(site Site, tokens Tokens) *Guard {
	g := &Guard{site: site, sessions: map[secret]session{}}
	for role, text := range map[Role]string{Writer: tokens.Write, Reader: tokens.Read} {
		if text == "" {
			continue
		}
		t := token{secretOf(text), role, len(text) < unguessable}
		if g.tokens = append(g.tokens, t); t.guessable {
			g.guesses = &throttle{}
		}
	}
	return g
}

// HasToken reports whether browsers must sign in.
func (g *Guard) HasToken() bool { return len(g.tokens) > 0 }

// The refusals for want of a token.
var (
	ErrWrongToken = refusal.New(http.StatusUnauthorized, "the token is missing or wrong: send it as Authorization: Bearer")
	ErrReadOnly   = refusal.New(http.StatusForbidden, "this token is read-only; to upload or delete, use the server's TASKDUMP_TOKEN")
)

// Admit returns why r may not be served by a route.
func (g *Guard) Admit(r *http.Request, route refusal.Route) error {
	if !g.HasToken() && !g.site.knows(r) {
		return refusal.New(http.StatusForbidden, "without TASKDUMP_TOKEN the server answers only to localhost; use that name, or start it with a token")
	}
	if !route.Open {
		writes := route.Writers || r.Method != http.MethodGet && r.Method != http.MethodHead
		if role, err := g.roleOf(r); err != nil {
			return err
		} else if writes && role < Writer {
			return ErrReadOnly
		}
	}
	if !g.site.sameOrigin(r) {
		return refusal.New(http.StatusForbidden, "the request comes from a page of another Origin; use the server's own page or, behind a proxy, set --base-url")
	}
	return nil
}

// Role returns what the client of r may do.
func (g *Guard) Role(r *http.Request) Role {
	role, _ := g.roleOf(r) // An error comes with Stranger.
	return role
}

func (g *Guard) roleOf(r *http.Request) (Role, error) {
	if !g.HasToken() {
		return Writer, nil
	}
	g.mutex.Lock()
	signedIn := g.sessions[g.sessionOf(r)]
	g.mutex.Unlock()
	if time.Now().Before(signedIn.end) {
		return signedIn.role, nil
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return g.checkToken(token)
	}
	return Stranger, ErrWrongToken
}

func (g *Guard) checkToken(text string) (Role, error) {
	given, role := secretOf(text), Stranger
	for _, t := range g.tokens {
		if subtle.ConstantTimeCompare(given[:], t.secret[:]) == 1 {
			if role = t.role; !t.guessable {
				return role, nil // Guesses at a short token do not shut out the holder of a long one.
			}
		}
	}
	if g.guesses != nil {
		if err := g.guesses.try(given, role != Stranger, time.Now()); err != nil {
			return Stranger, err
		}
	}
	if role == Stranger {
		return role, ErrWrongToken
	}
	return role, nil
}

// SignIn gives the browser a session with the role of token, in place of any that it has. Sessions end with the process.
func (g *Guard) SignIn(w http.ResponseWriter, r *http.Request, token string) error {
	role, err := g.checkToken(token)
	if err != nil {
		return err
	}
	key, now := rand.Text(), time.Now()
	g.mutex.Lock()
	defer g.mutex.Unlock()
	delete(g.sessions, g.sessionOf(r))
	maps.DeleteFunc(g.sessions, func(_ secret, s session) bool { return s.end.Before(now) })
	g.sessions[secretOf(key)] = session{role, now.Add(sessionLength)}
	http.SetCookie(w, g.cookie(r, key, int(sessionLength.Seconds())))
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
