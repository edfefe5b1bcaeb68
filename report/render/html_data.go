package render

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/klauspost/compress/gzip"

	"taskdump/report"
	"taskdump/report/dig"
)

// processData is a process with the wording that the other outputs use. web/script/types.d.ts
// describes it to the page's script.
type processData struct {
	Description string             `json:"description"`
	Frames      []frameData        `json:"frames"` // those of Detail, and then any further sites
	Groups      []groupData        `json:"groups"`
	Stacks      []report.Stack     `json:"stacks"`
	Tasks       report.Tasks       `json:"tasks"`
	Threads     []report.Thread    `json:"threads,omitempty"`
	Graphs      []report.WaitGraph `json:"graphs,omitempty"`
	Named       map[string][]int   `json:"named,omitempty"` // the tasks that findings name
	Detailed    bool               `json:"detailed"`

	Series   *seriesData    `json:"series,omitempty"`
	Pins     []pinData      `json:"pins,omitempty"`
	Recorded []recordedData `json:"recorded,omitempty"`
	Events   []eventData    `json:"events,omitempty"` // the one to open on first

	// A JavaScript number cannot hold every id.
	IDs     []string `json:"ids"`
	Parents []string `json:"parents"`
}

type frameData struct {
	report.DetailFrame
	Package   int      `json:"package,omitzero"`    // the length of the function's package, as JavaScript counts it
	Spellings []string `json:"spellings,omitempty"` // what findings call the function, unless that is its end
	Place     string   `json:"place,omitempty"`     // such as "(Cart.java:41)"
}

type groupData struct {
	Tasks       int    `json:"tasks"`
	Counts      []int  `json:"counts,omitempty"`
	Kind        string `json:"kind"`
	State       string `json:"state"`
	WaitsOn     string `json:"waits_on"`
	HoldsThread string `json:"holds_thread"`
	Idle        bool   `json:"idle,omitzero"`
	Site        *int   `json:"site,omitempty"`  // in Frames
	Where       string `json:"where,omitempty"` // what stands for a missing site
}

type recordedData struct {
	*report.RecordedWait
	Site *int `json:"site,omitempty"` // in Frames
}

func dataOf(p *report.Process, named map[string][]int) processData {
	detail := p.Detail
	if detail == nil {
		detail = withoutDetail(p.Groups)
	}
	data := processData{
		Description: describeProcess(p), Frames: make([]frameData, 0, len(detail.Frames)), Groups: make([]groupData, len(p.Groups)),
		Stacks: detail.Stacks, Tasks: detail.Tasks, Threads: detail.Threads, Graphs: p.WaitGraphs(), Named: named, Detailed: p.Detail != nil,
		Series: seriesOf(p.Snapshots, detail.Counted), Events: eventsOf(detail.Recorded),
		IDs: decimals(detail.Tasks.ID), Parents: decimals(detail.Tasks.Parent),
	}
	data.Tasks.ID, data.Tasks.Parent = nil, nil
	places := make(map[report.Frame]int, len(detail.Frames))
	addFrame := func(frame report.DetailFrame) {
		places[frame.Frame], data.Frames = len(data.Frames), append(data.Frames, frameOf(p, frame))
	}
	placeOf := func(site *report.Frame) *int {
		if site == nil {
			return nil
		} else if _, known := places[*site]; !known {
			addFrame(report.DetailFrame{Frame: *site})
		}
		return new(places[*site])
	}
	for _, frame := range detail.Frames {
		addFrame(frame)
	}
	for i := range p.Groups {
		g := &p.Groups[i]
		if data.Groups[i] = (groupData{g.Tasks, g.Counts, g.Kind, g.State, g.WaitsOn, holds(g), g.Idle, placeOf(g.Site), ""}); g.Site == nil {
			data.Groups[i].Where = site(g)
		}
	}
	for i := range detail.Recorded {
		data.Recorded = append(data.Recorded, recordedData{&detail.Recorded[i], placeOf(detail.Recorded[i].Site)})
	}
	for _, timeline := range detail.Pins {
		data.Pins = append(data.Pins, pinsOf(timeline))
	}
	return data
}

// withoutDetail gives each group one stack that has no frames.
func withoutDetail(groups []report.Group) *report.Detail {
	detail := &report.Detail{Stacks: make([]report.Stack, len(groups)), Tasks: report.Tasks{Stack: []int32{}}}
	for i := range groups {
		detail.Stacks[i] = report.Stack{Group: i, Tasks: groups[i].Tasks, Frames: []int{}, MaxWaitSeconds: groups[i].MaxWaitSeconds}
	}
	return detail
}

func frameOf(p *report.Process, frame report.DetailFrame) frameData {
	name := codeNameOf(frame.Frame, p.Runtime)
	spellings := slices.DeleteFunc(dig.Spellings(p, frame.Function), func(s string) bool { return strings.HasSuffix(frame.Function, s) })
	return frameData{frame, len(utf16.Encode([]rune(name.Package))), spellings, name.Place}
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
		if err := write(strconv.Itoa(i), dataOf(&p.Processes[i], p.indexed[i].facts().named)); err != nil {
			return err
		}
	}
	return write("index", p.index())
}
