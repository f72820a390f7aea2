package view

// groups holds a list of numbers for each key, in four bytes a key and four a member.
type groups struct{ starts, members []int32 }

// group calls each twice, once to count and once to fill.
func group(keys int32, each func(add func(key, member int32))) groups {
	starts := make([]int32, int(keys)+2)
	each(func(key, _ int32) { starts[key+2]++ })
	for i := range starts[1:] {
		starts[i+1] += starts[i]
	}
	members := make([]int32, starts[len(starts)-1])
	each(func(key, member int32) {
		members[starts[key+1]] = member
		starts[key+1]++
	})
	return groups{starts, members}
}

func (g groups) of(key int32) []int32 { return g.members[g.starts[key]:g.starts[key+1]] }
