package catalog

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"taskdump/graph"
)

//go:embed data
var data embed.FS

// A Catalog is the built-in entries and any that the user added. The zero value and nil hold the
// built-in ones. It is safe for concurrent use.
type Catalog struct {
	added []*Entry
	index *index

	runtimesOnly bool
}

// RuntimesOnly returns a catalog that knows Go's, the JDK's and Kotlin's own libraries and no
// others. It shows how well the diagnosis copes with code that has no entry.
func RuntimesOnly() *Catalog { return &Catalog{runtimesOnly: true} }

// With returns a catalog that also has the entries of one YAML document. They take precedence over
// earlier ones. An error starts with name and the line of the mistake.
func (c *Catalog) With(name string, document []byte) (*Catalog, error) {
	entries, err := decode(name, document)
	if err != nil {
		return nil, err
	}
	if c == nil {
		c = &Catalog{}
	}
	entries = slices.Concat(entries, c.added)
	return &Catalog{added: entries, index: newIndex(entries), runtimesOnly: c.runtimesOnly}, nil
}

// Each family's entries are decoded on first use, so that a run pays only for its own runtime.
var (
	builtin  = map[graph.Family]func() *index{graph.Go: indexOf("go/*/*"), graph.JVM: indexOf("jvm/*/*")}
	runtimes = map[graph.Family]func() *index{graph.Go: indexOf("go/runtime/*"), graph.JVM: indexOf("jvm/runtime/*")}
)

func indexOf(files string) func() *index {
	return sync.OnceValue(func() *index {
		entries, err := load(files)
		if err != nil {
			panic(fmt.Errorf("the built-in catalog is broken: %w", err))
		}
		return newIndex(entries)
	})
}

func load(files string) ([]*Entry, error) {
	names, err := fs.Glob(data, "data/"+files)
	if err != nil {
		return nil, err
	}
	var all []*Entry
	// Of two entries that are as specific, a library's own comes before the runtime's general one.
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(path.Dir(b), path.Dir(a)) })
	for _, name := range names {
		document, err := data.ReadFile(name)
		if err != nil {
			return nil, err
		}
		entries, err := decode(name, document)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}
