package pages

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// addressOf returns the address of a request, from the home page.
func addressOf(r *http.Request) string { return ownPage(strings.TrimPrefix(r.URL.RequestURI(), "/")) }

// rootOf returns the way up from a request's address to the home page.
func rootOf(r *http.Request) string {
	return cmp.Or(strings.Repeat("../", max(strings.Count(r.URL.EscapedPath(), "/")-1, 0)), "./")
}

// ownPage returns an address if it leads down from the home page, whatever its query, and otherwise the home page's.
func ownPage(address string) string {
	escaped, _, _ := strings.Cut(address, "?")
	path, err := url.PathUnescape(escaped)
	leaves := strings.HasPrefix(path, "/") || strings.Contains(path, "//") || strings.ContainsAny(escaped, `\# `) || slices.Contains(strings.Split(path, "/"), "..")
	if err != nil || leaves || strings.ContainsFunc(address, unicode.IsControl) {
		return ""
	}
	return address
}

// goTo is not http.Redirect, which would make the address absolute and lose a proxy's path.
func goTo(w http.ResponseWriter, r *http.Request, page string) {
	w.Header().Set("Location", rootOf(r)+page)
	w.WriteHeader(http.StatusSeeOther)
}
