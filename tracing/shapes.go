package tracing

import (
	"slices"
	"strings"
	"sync"
)

// catalog is what the shapes of one process are made from.
type catalog struct {
	// services are the values of service.name: the topology, then its components.
	services  []string
	serviceOf map[int]int // by task
	// oneResource says that spans cannot have a service of their own, and so name their component.
	oneResource   bool
	lacksReceipts bool

	mu sync.Mutex
	// partitions are those that were read, and numbers gives each one's place, from 1.
	partitions []Partition
	numbers    map[Partition]int
}

func newCatalog(p Process) *catalog {
	t := p.Topology
	all := &catalog{services: []string{readable(t.Name)}, serviceOf: map[int]int{}, numbers: map[Partition]int{}}
	all.lacksReceipts = slices.Contains(p.Lacks, LacksReceipts)
	for _, c := range t.Components {
		for _, task := range c.Tasks {
			all.serviceOf[task] = len(all.services)
		}
		all.services = append(all.services, readable(c.ID))
	}
	return all
}

func (c *catalog) numberOf(p Partition) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.numbers[p] == 0 {
		c.partitions = append(c.partitions, p)
		c.numbers[p] = len(c.partitions)
	}
	return c.numbers[p]
}

func (c *catalog) partition(number int) Partition {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.partitions[number-1]
}

// shapes makes each shape when one pen first needs it, and keeps it.
type shapes struct {
	catalog *catalog
	all     map[variant]*shape
	// recent spares most spans the hashing of a map lookup.
	recent [256]*shape
}

func (v *variant) hash() uint8 {
	return uint8(int(v.op) + v.task*16 + v.source*211 + len(v.label)*67 + v.partition*29)
}

func (s *shapes) find(v *variant) *shape {
	found := s.all[*v]
	if found == nil {
		// Keeping the caller's label would make all of its event escape to the heap.
		own := variant{op: v.op, task: v.task, source: v.source, label: strings.Clone(v.label), partition: v.partition}
		found = s.catalog.newShape(own)
		s.all[own] = found
	}
	s.recent[v.hash()] = found
	return found
}
