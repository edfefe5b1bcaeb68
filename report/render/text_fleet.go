package render

import (
	"cmp"
	"slices"
	"strings"

	"taskdump/report"
	"taskdump/report/internal/words"
)

// A merged report may list only some of its inputs and processes, so its figures come from its Fleet.

func (t text) manyProcesses() bool { return len(t.Processes) > 1 || t.Fleet != nil }

func describeFleet(f *report.Fleet) string {
	instances := words.Count(f.Instances, "instance")
	if f.Live > 0 && f.Live < f.Instances {
		instances += ", " + words.Number(f.Live) + " live"
	}
	return joinDots(instances, words.Count(f.Tasks, "task"), seenSpan(f.Seen))
}

func joinDots(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// spread says which services of a fleet have a fault, and since when.
func (t text) spread(f *report.Finding) []fact {
	var services []string
	for _, service := range t.servicesOf(f) {
		if service.Name != "" {
			services = append(services, service.Name+" ("+words.Number(service.Instances)+")")
		}
	}
	return []fact{
		{"service", words.List(services, t.first(len(services), 5))},
		{"seen", seenSpan(f.Seen)},
		{"dumps", words.List(f.Example, t.first(len(f.Example), 2))},
	}
}

func (t text) services() grid {
	rows := t.Fleet.Services[:t.first(len(t.Fleet.Services), maxRows)]
	g := grid{columns: []column{
		columnOf(rows, column{title: "INSTANCES", numeric: true}, func(s *report.Service) string { return words.Number(s.Instances) }),
		columnOf(rows, column{title: "TASKS", numeric: true}, func(s *report.Service) string { return words.Number(s.Tasks) }),
		columnOf(rows, column{title: "SERVICE"}, func(s *report.Service) string { return cmp.Or(s.Name, "(unnamed)") }),
	}}
	if t.Fleet.Live > 0 && t.Fleet.Live < t.Fleet.Instances {
		g.columns = slices.Insert(g.columns, 1, columnOf(rows, column{title: "LIVE", numeric: true}, func(s *report.Service) string { return words.Number(s.Live) }))
	}
	if more := len(t.Fleet.Services) - len(rows); more > 0 {
		g.hidden = words.Count(more, "smaller service") + " hidden (--all)"
	}
	return g
}
