package watch

import (
	"maps"
	"slices"
)

// changes is the paths on disk that have changed.
type changes struct {
	// paths has nil for a new path that no build has looked at.
	paths map[string]*input
	// lost is set if events were lost, so that anything may have changed.
	lost bool
}

func (c changes) empty() bool { return len(c.paths) == 0 && !c.lost }

func (c *changes) add(path string, known *input) {
	if c.paths == nil {
		c.paths = map[string]*input{}
	}
	if c.paths[path] == nil {
		c.paths[path] = known
	}
}

func (c *changes) merge(other changes) {
	c.lost = c.lost || other.lost
	for path, known := range other.paths {
		c.add(path, known)
	}
}

// only gives the changes to the inputs that are, or are not, write-ahead logs.
func (c changes) only(logs bool) changes {
	paths := maps.Clone(c.paths)
	maps.DeleteFunc(paths, func(_ string, known *input) bool { return known == nil || known.log != logs })
	return changes{paths: paths}
}

func (c changes) logs() changes { return c.only(true) }

func (c changes) inputPaths() []string { return slices.Collect(maps.Keys(c.only(false).paths)) }

// saved names what a person would say was saved. A log is left out: most commits change only rows.
func (c changes) saved() []string { return c.only(false).names() }

// names lists, sorted, the names by which the project knows the changed paths.
func (c changes) names() []string {
	var names []string
	for _, known := range c.paths {
		if known != nil {
			names = append(names, known.names...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
