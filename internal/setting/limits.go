package setting

import "go.yaml.in/yaml/v3"

// These limits keep the reading of any file quick. docs/topologies.md states them.
const (
	// LargestFile also keeps a journal, given by mistake, from being read whole.
	LargestFile = 4 << 20
	// largestContent is a file's size with its aliases written out.
	largestContent = 4 * LargestFile
	// mostKeys is for one map. The YAML library compares each key with every other.
	mostKeys    = 10_000
	longestName = 1024
)

// checkSize refuses a file that is small but stands for too much.
func (v Value) checkSize() {
	total, anchored := 0, map[*yaml.Node]int{}
	var walk func(*yaml.Node)
	walk = func(node *yaml.Node) {
		before := total
		if total += 1 + len(node.Value) + anchored[node.Alias]; total > largestContent {
			v.onLine(node.Line).Refuse("with its aliases written out, the file is over the limit of %d MiB", largestContent>>20)
		}
		for i := 0; i < len(node.Content) && !v.Failed(); i++ {
			if child := node.Content[i]; node.Kind == yaml.MappingNode && i%2 == 0 {
				v.onLine(child.Line).checkKey(resolve(child).Value, i/2)
			}
			walk(node.Content[i])
		}
		if node.Anchor != "" {
			anchored[node] = total - before
		}
	}
	walk(v.node)
}

// checkKey refuses a key that is too long, or follows too many others in its map.
func (v Value) checkKey(key string, others int) {
	if v.checkLength(key) && others >= mostKeys {
		v.Refuse("%s is one too many; the limit is %d in one place", excerpt(key), mostKeys)
	}
}

func (v Value) checkLength(name string) (ok bool) {
	if len(name) > longestName {
		v.Refuse("%s has %d bytes; the limit is %d", excerpt(name), len(name), longestName)
	}
	return len(name) <= longestName
}
