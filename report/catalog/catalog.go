package catalog

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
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
}

// With returns a catalog that also has the entries of one YAML document. They take precedence over
// earlier ones. An error starts with name and the line of the mistake.
func (c *Catalog) With(name string, document []byte) (*Catalog, error) {
	entries, err := decode(name, document)
	if err != nil {
		return nil, err
	}
	if c != nil {
		entries = slices.Concat(entries, c.added)
	}
	return &Catalog{added: entries, index: newIndex(entries)}, nil
}

// Each family's entries are decoded on first use, so that a run pays only for its own runtime.
var builtin = map[graph.Family]func() *index{
	graph.Go:  sync.OnceValue(func() *index { return newIndex(mustLoad("go")) }),
	graph.JVM: sync.OnceValue(func() *index { return newIndex(mustLoad("jvm")) }),
}

func mustLoad(folder string) []*Entry {
	entries, err := load(folder)
	if err != nil {
		panic(fmt.Errorf("the built-in catalog is broken: %w", err))
	}
	return entries
}

func load(folder string) ([]*Entry, error) {
	names, err := fs.Glob(data, "data/"+folder+"/*.yaml")
	if err != nil {
		return nil, err
	}
	var all []*Entry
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
