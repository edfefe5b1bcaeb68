package report

import (
	"cmp"
	"slices"
	"strings"
)

// A Fleet sums up all that went into a merged report.
type Fleet struct {
	Seen
	Instances int         `json:"instances"`
	Live      int         `json:"live_instances,omitzero"` // those in the latest dumps of their service
	Series    int         `json:"series"`                  // the processes that were diagnosed: one or more for each instance
	Tasks     int         `json:"tasks"`                   // in the newest dump of each instance
	Services  []Service   `json:"services"`
	Inputs    InputCounts `json:"inputs"`
}

// InputCounts counts files by their status.
type InputCounts struct {
	OK      int `json:"ok"`
	Partial int `json:"partial"`
	Skipped int `json:"skipped"`
	Failed  int `json:"failed"`
}

// Add counts one input.
func (c *InputCounts) Add(input *Input) {
	switch input.Status {
	case "ok":
		c.OK++
	case "partial":
		c.Partial++
	case "skipped":
		c.Skipped++
	default:
		c.Failed++
	}
}

// Total returns the number of files.
func (c InputCounts) Total() int { return c.OK + c.Partial + c.Skipped + c.Failed }

// A Service is one service's share of a fleet or of a finding.
type Service struct {
	Name      string `json:"name"` // empty if the paths name none
	Instances int    `json:"instances"`
	Live      int    `json:"live_instances,omitzero"` // all of the service's that are in its latest dumps
	Tasks     int    `json:"tasks"`
	Seen
}

func (s *Service) add(tasks int, seen Seen) {
	s.Instances++
	s.Tasks += tasks
	s.Cover(seen.FirstSeen, seen.LastSeen)
}

func serviceIn(services map[string]*Service, name string) *Service {
	if services[name] == nil {
		services[name] = &Service{Name: name}
	}
	return services[name]
}

func listServices(services map[string]*Service) (list []Service, instances, tasks int) {
	list = []Service{}
	for _, service := range services {
		list, instances, tasks = append(list, *service), instances+service.Instances, tasks+service.Tasks
	}
	slices.SortFunc(list, func(a, b Service) int { return cmp.Or(b.Instances-a.Instances, strings.Compare(a.Name, b.Name)) })
	return list, instances, tasks
}
