package catalog

import (
	"strings"
	"testing"

	"taskdump/graph"
)

// sound takes lines 1 to 3, so that each mistake lies in a later entry.
const sound = "- name: sound\n  role: idle\n  frames: [a.b]\n"

var mistakes = []struct{ name, document, want string }{
	{"no name", "- role: idle\n  frames: [a]", "line 4: the entry has no name"},
	{"empty entry", "-\n", "line 4: the entry has no name"},
	{"no role", "- name: x\n  frames: [a]", `line 4: role "" is not one of`},
	{"unknown role", "- name: x\n  role: lazy\n  frames: [a]", `line 5: role "lazy" is not one of`},
	{"no frames", "- name: x\n  role: idle", "line 4: the entry has no frames"},
	{"empty pattern", "- name: x\n  role: idle\n  frames: ['']", "line 6: a pattern is empty"},
	{"no caller", "- name: x\n  role: idle\n  frames: [a <]", "line 6: a pattern is empty"},
	{"no callee", "- name: x\n  role: idle\n  frames: [a]\n  related: [< b]", "line 7: a pattern is empty"},
	{"negative limit", "- name: x\n  role: idle\n  frames: [a]\n  limit: -1", "line 7: the limit is negative"},
	{"unknown wait", "- name: x\n  role: idle\n  frames: [a]\n  waits: [nap]", `line 7: wait "nap" is not one of`},
	{"other example", "- name: x\n  role: idle\n  frames: [a]\n  example: b", "line 7: no pattern in frames matches"},
	{"unknown field", "- name: x\n  frame: [a]", "line 5: field frame is not one that an entry has"},
	{"repeated field", "- name: x\n  name: y", `line 5: mapping key "name" already defined`},
	{"text for a list", "- name: x\n  frames: a", "line 5: cannot unmarshal !!str `a` into a list"},
	{"text for a number", "- name: x\n  limit: ten", "line 5: cannot unmarshal !!str `ten`"},
	{"text for an entry", "- idle", "line 4: cannot unmarshal !!str `idle` into an entry"},
	{"no list", "---\nname: x", "line 5: cannot unmarshal !!map into a list of entries"},
	{"later document", "---\n- name: x\n  role: lazy", `line 6: role "lazy"`},
	{"bad syntax", "- name: x\n  role: a: b", "line 5: "},
	{"unquoted star", "- name: x\n  role: idle\n  frames: [*.run]", "line 6: "},
	{"unquoted star before a word", "- name: x\n  role: idle\n  frames: [*Pool]", "line 6: "},
}

func TestMistakesNameTheirLine(t *testing.T) {
	for _, test := range mistakes {
		t.Run(test.name, func(t *testing.T) {
			_, err := new(Catalog).With("user.yaml", []byte(sound+test.document))
			if want := "user.yaml: " + test.want; err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

func TestEmptyDocumentsAddNothing(t *testing.T) {
	for _, document := range []string{"", "# nothing yet\n", "[]", "---\n---\n"} {
		if c := with(t, nil, document); len(c.added) != 0 {
			t.Errorf("%q adds %d entries", document, len(c.added))
		}
	}
}

func FuzzWith(f *testing.F) {
	f.Add(sound, "a.b")
	f.Add("- {name: x, role: pins, top: true, frames: ['*a* < p.(*T).*'], related: [c], example: a p.(*T).M}", "a p.(*T).M c")
	for _, test := range mistakes {
		f.Add(sound+test.document, "a b")
	}
	f.Fuzz(func(t *testing.T, document, stack string) {
		c, err := new(Catalog).With("user.yaml", []byte(document))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "user.yaml: ") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		functions := strings.Fields(stack)
		for _, hit := range match(c, graph.UnknownFamily, functions...).hits {
			if hit.Name == "" || hit.Depth >= len(functions) {
				t.Errorf("%q matches at depth %d of %d", hit.Name, hit.Depth, len(functions))
			}
		}
	})
}
