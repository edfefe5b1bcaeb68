package report

import (
	"encoding/json"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/redact"
)

// WithoutHome puts USER for the user's name in any path in text.
func WithoutHome(text string) string { return redact.Homes(text, redact.Unnumbered) }

// WithoutCredentials hides the passwords of URLs in text, and the values of pairs such as token=VALUE.
func WithoutCredentials(text string) string { return redact.Credentials(text) }

// StoredPath returns a path as [Diagnose] and [Inputs] give it when they redact: with a hash for the user's name.
func StoredPath(path string) string { return redact.Homes(path, redact.Placeholder) }

// StandIns numbers the users in paths and the writers of logs. Reports that share one agree in those
// numbers. The zero value is ready, and safe for concurrent use.
type StandIns struct{ numbers redact.StandIns }

// Path returns a path as a redacted report gives it.
func (s *StandIns) Path(path string) string { return redact.Homes(path, s.numbers.For) }

// A concealer takes out of a process's name and paths what the report must not show. It works before
// the diagnosis, so that no sentence can repeat it. Frames and free text are redacted as they are quoted.
type concealer struct {
	redacts bool
	replace redact.Replacer
}

// forReport numbers what it replaces, and so must be used in a repeatable order.
func (o Options) forReport() concealer {
	if o.StandIns == nil {
		return concealer{o.Redact, new(redact.StandIns).For}
	}
	return concealer{o.Redact, o.StandIns.numbers.For}
}

// forMerge leaves the numbering to [Merge].
func (o Options) forMerge() concealer { return concealer{o.Redact, redact.Placeholder} }

func (c concealer) process(p *graph.Process) *graph.Process {
	if c.redacts || redact.Credentials(p.Writer) != p.Writer {
		p = redact.ProcessWriter(p, c.replace)
	}
	if c.redacts {
		p = redact.ProcessHomes(p, c.replace)
	}
	return p
}

func (c concealer) inputs(inputs []graph.Input) []graph.Input {
	if !c.redacts {
		return inputs
	}
	inputs = slices.Clone(inputs)
	for i := range inputs {
		input := &inputs[i]
		input.Path, input.Problems = redact.Homes(input.Path, c.replace), slices.Clone(input.Problems)
		for j := range input.Problems {
			input.Problems[j].Message = WithoutHome(input.Problems[j].Message)
		}
	}
	return inputs
}

// concealService is [concealer.process] for what else a diagnosis says of where p ran.
func (d *Diagnosis) concealService(p *graph.Process) {
	d.Service, d.TaskCounts.Program = redact.PartOfPath(d.Service, p, redact.Placeholder), StoredPath(d.TaskCounts.Program)
}

// numbered returns a merged report with numbers for its placeholders. It goes by way of JSON, which
// reaches every string and leaves the diagnoses as they are.
func (r *Report) numbered() (*Report, error) {
	text, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	text, found := redact.NumberPlaceholders(text)
	if !found {
		return r, nil
	}
	var numbered Report
	return &numbered, json.Unmarshal(text, &numbered)
}

// redacted is what a redacted report may say of a finding of a baseline. The title goes if it can
// quote a name, or has a stand-in, which means something only in its own report.
func (g Gone) redacted(baseline *Report) Gone {
	g.Site.File = WithoutHome(g.Site.File)
	if baseline.Redacted && !redact.HasStandIn(g.Title) {
		return g
	}
	g.Site.Function = WithoutHome(g.Site.Function)
	if g.Title = "A finding of the kind " + string(g.Kind); g.Site.Function != "" {
		g.Title += " in " + g.Site.Function
	}
	return g
}
