package capture

import (
	"context"
	"errors"
	"os"

	"taskdump/graph"
	"taskdump/parse"
)

// Read captures the targets and parses what they gave, leaving no file behind but in [Options.Keep]. Processes
// and inputs are named for their targets, and a target that gave less than was asked is an input that says why.
func Read(ctx context.Context, targets []Target, options Options) (incident *graph.Incident, err error) {
	dir := options.Keep
	if options.temporary = dir == ""; options.temporary {
		if dir, err = os.MkdirTemp("", "taskdump-"); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	}
	results, err := Run(ctx, targets, dir, options)
	if err != nil {
		return nil, err
	}
	incident = &graph.Incident{}
	for i, result := range results {
		if result.Err != nil {
			incident.Inputs = append(incident.Inputs, shortfall(result))
		}
		if result.Snapshots == 0 {
			continue
		}
		part, err := parse.FS(ctx, parse.Place{Path: result.Target, FS: os.DirFS(result.Folder)})
		if err != nil {
			return nil, err
		}
		// Several come of a restart or a load balancer, and keep the names that tell them apart.
		if len(part.Processes) == 1 {
			part.Processes[0].Name, part.Processes[0].Grouping = result.Target, nil
			part.Processes[0].Target = targets[i].argument()
		}
		incident.Inputs = append(incident.Inputs, part.Inputs...)
		incident.Processes = append(incident.Processes, part.Processes...)
	}
	return incident, ctx.Err()
}

func shortfall(result Result) graph.Input {
	input := graph.Input{Path: result.Target, Named: true, Status: graph.Partial, Problems: []graph.Problem{{Message: result.Err.Error()}}}
	if result.Snapshots == 0 {
		input.Status = graph.Failed
	}
	return input
}
