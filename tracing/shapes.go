package tracing

import "strings"

// shapes makes each shape when it is first needed, and keeps it.
type shapes struct {
	// services are the values of service.name: the topology, then its components.
	services  []string
	serviceOf map[int]int // by task
	all       map[variant]*shape
	// partitions are those that were read, and numbers gives each one's place, from 1.
	partitions []Partition
	numbers    map[Partition]int
	// recent spares most spans the hashing of a map lookup.
	recent [1024]*shape
}

func newShapes(t Topology) *shapes {
	s := &shapes{services: []string{readable(t.Name)}, serviceOf: map[int]int{}, all: map[variant]*shape{}, numbers: map[Partition]int{}}
	for _, c := range t.Components {
		for _, task := range c.Tasks {
			s.serviceOf[task] = len(s.services)
		}
		s.services = append(s.services, readable(c.ID))
	}
	return s
}

func (s *shapes) of(v *variant) *shape {
	slot := &s.recent[uint(int(v.op)+v.task*16+v.source*211+len(v.label)*67+v.partition*29)%uint(len(s.recent))]
	if *slot == nil || (*slot).variant != *v {
		*slot = s.find(v)
	}
	return *slot
}

func (s *shapes) find(v *variant) *shape {
	if found := s.all[*v]; found != nil {
		return found
	}
	// Keeping the caller's label would make all of its event escape to the heap.
	own := variant{op: v.op, task: v.task, source: v.source, label: strings.Clone(v.label), partition: v.partition}
	service := 0
	if v.op >= opEmit {
		service = s.serviceOf[v.task]
	}
	s.all[own] = s.newShape(own, service)
	return s.all[own]
}
