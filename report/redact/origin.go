package redact

import (
	"slices"

	"taskdump/graph"
)

// An Origin takes out of a process's name and paths what a report must not show. It works before the
// diagnosis, so that no sentence can repeat it. Frames and free text are redacted as they are quoted.
type Origin struct {
	Redacts bool // without it, only credentials go
	Replace Replacer
}

// Process returns p, or a copy of it that may be shown.
func (o Origin) Process(p *graph.Process) *graph.Process {
	if o.Redacts || Credentials(p.Writer) != p.Writer {
		p = processWriter(p, o.Replace)
	}
	if o.Redacts {
		p = processHomes(p, o.Replace)
	}
	return p
}

// Inputs returns the inputs, or copies of them that may be shown.
func (o Origin) Inputs(inputs []graph.Input) []graph.Input {
	if !o.Redacts {
		return inputs
	}
	inputs = slices.Clone(inputs)
	for i := range inputs {
		input := &inputs[i]
		input.Path, input.Problems = replaceHomes(input.Path, o.Replace), slices.Clone(input.Problems)
		for j := range input.Problems {
			input.Problems[j].Message = WithoutHome(input.Problems[j].Message)
		}
	}
	return inputs
}
