package render

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/klauspost/compress/gzip"

	"taskdump/report"
)

// The types here are what the page's script reads; web/script/types.d.ts describes them there.

// An indexEntry is a process in the list of all.
type indexEntry struct {
	Name     string           `json:"name"`
	Runtime  string           `json:"runtime"`
	Tasks    int              `json:"tasks"`
	Counts   []int            `json:"counts"`
	States   report.States    `json:"states"`
	Findings []processFinding `json:"findings"`
}

type processFinding struct {
	ID       string          `json:"id"`
	Severity report.Severity `json:"severity"`
}

type findingLabel struct {
	ID    string      `json:"id"`
	Kind  report.Kind `json:"kind"`
	Title string      `json:"title"`
	Site  string      `json:"site"` // its function
}

type pageIndex struct {
	Processes []indexEntry   `json:"processes"`
	Findings  []findingLabel `json:"findings"`
	First     int            `json:"first"` // the process to show until another is chosen: the worst of the first finding

	// A merged report has some processes only by name, as instances of its findings, and only counts others.
	Named    []indexEntry `json:"named"`
	Unlisted int          `json:"unlisted"`
}

// processData is a process with the wording that the other outputs use.
type processData struct {
	Description string            `json:"description"`
	Runtime     string            `json:"runtime"`
	Snapshots   []report.Snapshot `json:"snapshots"`
	Groups      []groupData       `json:"groups"`
	Detail      *report.Detail    `json:"detail"`

	// A JavaScript number cannot hold every id.
	IDs     []string `json:"ids"`
	Parents []string `json:"parents"`
}

type groupData struct {
	*report.Group
	Where       string `json:"where"`
	HoldsThread string `json:"holds_thread"`
}

func (p *htmlPage) index() pageIndex {
	index := pageIndex{Processes: make([]indexEntry, len(p.Processes)), Findings: make([]findingLabel, len(p.Findings)), Named: []indexEntry{}}
	found := map[string][]processFinding{}
	for i := range p.Findings {
		f := &p.Findings[i]
		index.Findings[i] = findingLabel{f.ID, f.Kind, f.Title, f.Site.Function}
		for _, instance := range f.Instances {
			found[instance.Process] = append(found[instance.Process], processFinding{f.ID, instance.Severity})
		}
	}
	for i := range p.Processes {
		process := &p.Processes[i]
		counts := make([]int, len(process.Snapshots))
		for j, snapshot := range process.Snapshots {
			counts[j] = snapshot.Tasks
		}
		index.Processes[i] = indexEntry{
			process.Name, process.Runtime, process.Tasks, counts, process.States, append([]processFinding{}, found[process.Name]...),
		}
	}
	for i := range p.Processes {
		delete(found, p.Processes[i].Name)
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		index.Named = append(index.Named, indexEntry{Name: name, Counts: []int{}, Findings: found[name]})
	}
	if len(p.Findings) > 0 && len(p.Findings[0].Instances) > 0 {
		worst := p.Findings[0].Instances[0].Process
		index.First = max(slices.IndexFunc(index.Processes, func(e indexEntry) bool { return e.Name == worst }), 0)
	}
	if p.Fleet != nil {
		index.Unlisted = max(p.Fleet.Instances-len(p.Processes)-len(index.Named), 0)
	}
	return index
}

func dataOf(p *report.Process) processData {
	data := processData{Description: describeProcess(p), Runtime: p.Runtime, Snapshots: p.Snapshots, Groups: make([]groupData, len(p.Groups))}
	for i := range p.Groups {
		g := &p.Groups[i]
		data.Groups[i] = groupData{g, site(g), holds(g)}
	}
	if p.Detail != nil {
		data.Detail = new(*p.Detail)
		tasks := &data.Detail.Tasks
		data.IDs, data.Parents = decimals(tasks.ID), decimals(tasks.Parent)
		tasks.ID, tasks.Parent = nil, nil
	}
	return data
}

func decimals(ids []uint64) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		if id != 0 {
			texts[i] = strconv.FormatUint(id, 10)
		}
	}
	return texts
}

// writeData writes the index and each process as JSON, gzipped and in base64. That keeps the file
// small enough for a ticket, lets the script unpack only the process that is looked at, and leaves
// nothing that a browser could take for markup.
func (p *htmlPage) writeData(out *bufio.Writer) error {
	zipper, err := gzip.NewWriterLevel(nil, gzip.DefaultCompression)
	if err != nil {
		return err
	}
	write := func(id string, value any) error {
		_, _ = out.WriteString(`<script type="application/gzip" id="data-` + id + `">`) // The last write returns any error.
		letters := base64.NewEncoder(base64.StdEncoding, out)
		zipper.Reset(letters)
		err := errors.Join(json.NewEncoder(zipper).Encode(value), zipper.Close(), letters.Close())
		if err == nil {
			_, err = out.WriteString("</script>\n")
		}
		return err
	}
	for i := range p.Processes {
		if err := write(strconv.Itoa(i), dataOf(&p.Processes[i])); err != nil {
			return err
		}
	}
	return write("index", p.index())
}
