package server

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	st "taskdump/internal/server/servertest"
	"taskdump/report/rules"
)

var description = sync.OnceValues(func() (*openapi3.T, routers.Router) {
	document := st.Must(openapi3.NewLoader().LoadFromFile("api/openapi.yaml"))
	return document, st.Must(legacy.NewRouter(document)) // It validates the document.
})

// checkDescribed checks an answer's status, headers and body, if its request is one of the API's.
func checkDescribed(t *testing.T, method, path string, answer st.Answer) {
	t.Helper()
	_, router := description()
	request := httptest.NewRequest(method, path, nil)
	route, parameters, err := router.FindRoute(request)
	if err != nil {
		return
	}
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route, PathParams: parameters},
		Status:                 answer.Status, Header: answer.Header, Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}
	if err := openapi3filter.ValidateResponse(t.Context(), input.SetBodyBytes(answer.Body)); err != nil {
		t.Errorf("%s %s: status %d is not as described: %v", method, path, answer.Status, err)
	}
}

func TestDescriptionHasEveryRouteAndNoOther(t *testing.T) {
	s := start(t)
	s.get("/api/v1/openapi.yaml").Want(t, http.StatusOK, "openapi: 3.0.3")
	document, _ := description()
	described, served := map[string]bool{}, map[string]bool{} // whether each is open
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			described[method+" "+path] = operation.Security != nil && len(*operation.Security) == 0
		}
	}
	for _, route := range s.http.Handler.(*router).machineRoutes {
		served[route.Pattern] = route.Open
	}
	if !maps.Equal(described, served) {
		t.Errorf("described: %v\nserved: %v", described, served)
	}
}

func TestDescriptionHasEveryKindAndField(t *testing.T) {
	document, _ := description()
	var kinds []string
	for _, kind := range document.Components.Schemas["Kind"].Value.Enum {
		kinds = append(kinds, kind.(string))
	}
	if !reflect.DeepEqual(kinds, rules.KindNames()) {
		t.Errorf("described kinds are %q, want %q", kinds, rules.KindNames())
	}
	s := start(t)
	s.upload("", st.Deadlock())
	item := st.Decode[struct{ Reports []map[string]any }](s.get(reports)).Reports[0]
	if got, want := slices.Sorted(maps.Keys(item)), slices.Sorted(maps.Keys(document.Components.Schemas["Item"].Value.Properties)); !slices.Equal(got, want) {
		t.Errorf("an item has %q, and is described with %q", got, want)
	}
}
