package view

import "slices"

const (
	// joinsListed is how many other trees a joined tuple names.
	joinsListed = 12
	// longestClimb is how many emits up those trees are looked for, which bounds the stack.
	longestClimb = 100_000
)

// rootsOver returns the roots whose trees hold an emit. It stops two past
// joinsListed: one for the tree in hand, and one to show that there are more.
func (f *forest) rootsOver(emit int32, climbed int) []int32 {
	if f.isRoot(emit) {
		return []int32{emit}
	}
	roots, known := f.joined[emit]
	if known || climbed == longestClimb {
		return roots
	}
	for c, live := range f.AnchoredCopies(emit) {
		if above := f.EmitOf(c); live && above != nil {
			for _, root := range f.rootsOver(above.Span, climbed+1) {
				if len(roots) < joinsListed+2 && !slices.Contains(roots, root) {
					roots = append(roots, root)
				}
			}
		}
	}
	slices.SortFunc(roots, f.byTime)
	f.joined[emit] = roots
	return roots
}

// otherTrees names the trees beside top's that hold an emit with several anchors.
func (f *forest) otherTrees(emit, top int32) (others []*treeRef, more bool) {
	if f.Shape(emit).Anchors < 2 {
		return nil, false
	}
	for _, root := range f.rootsOver(emit, 0) {
		if root == top {
			continue
		} else if len(others) == joinsListed {
			return others, true
		}
		others = append(others, f.refTo(root))
	}
	return others, false
}
