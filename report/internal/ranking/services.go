package ranking

import (
	"cmp"
	"slices"
	"strings"

	"taskdump/report/internal/model"
)

// Services sums instances by the name of their service.
type Services map[string]*model.Service

// Add counts one instance.
func (s Services) Add(name string, tasks int, seen model.Seen) {
	if s[name] == nil {
		s[name] = &model.Service{Name: name}
	}
	s[name].Instances++
	s[name].Tasks += tasks
	s[name].Cover(seen.FirstSeen, seen.LastSeen)
}

// List returns the services, the one with the most instances first, and their sums.
func (s Services) List() (list []model.Service, instances, tasks int) {
	list = []model.Service{}
	for _, service := range s {
		list, instances, tasks = append(list, *service), instances+service.Instances, tasks+service.Tasks
	}
	slices.SortFunc(list, func(a, b model.Service) int { return cmp.Or(b.Instances-a.Instances, strings.Compare(a.Name, b.Name)) })
	return list, instances, tasks
}
