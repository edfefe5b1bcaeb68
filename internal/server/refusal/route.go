package refusal

import (
	"net/http"
)

// A Handler serves a request, or returns why not before it has written anything.
type Handler func(http.ResponseWriter, *http.Request) error

// A Route is a handler with its [http.ServeMux] pattern.
type Route struct {
	Pattern string
	Handle  Handler
	Open    bool // it needs no token
	Writers bool // it needs the token that writes although it is a GET, as every other method does
}
