package pages

import (
	"errors"
	"net/http"

	"taskdump/internal/server/access"
	"taskdump/internal/server/api"
	"taskdump/internal/server/refusal"
)

// maxSignInForm has room for the longest address that the server takes, percent-encoded once more.
const maxSignInForm = 256 << 10

func (p *Pages) signIn(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInForm)
	if r.ParseForm() != nil {
		return refusal.New(http.StatusBadRequest, "the sign-in form is malformed; open the link again")
	}
	next := ownPage(r.PostForm.Get("next"))
	err := p.guard.SignIn(w, r, r.PostForm.Get("token"))
	if err == nil {
		goTo(w, r, next)
		return nil
	}
	if errors.Is(err, access.ErrWrongToken) {
		err = refusal.New(http.StatusUnauthorized, "that is not this server's token; ask whoever runs it for one, and try again")
	}
	refused := refusal.Of(err)
	refused.SetHeaders(w.Header())
	if !wantsPage(r) {
		api.Refuse(w, r, refused)
		return nil
	}
	return p.show(w, r, refused.Status, "signin.html", view{Title: "Sign in", Next: next, Message: refused.Message})
}

// alreadySignedIn is for the address that a browser shows after a wrong token.
func alreadySignedIn(w http.ResponseWriter, r *http.Request) error {
	goTo(w, r, "")
	return nil
}

func (p *Pages) signOut(w http.ResponseWriter, r *http.Request) error {
	p.guard.SignOut(w, r)
	goTo(w, r, "#signed-out") // The script then forgets what was pasted.
	return nil
}
