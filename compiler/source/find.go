package source

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/datus/datus/schema"
)

// maxEntries bounds the files and folders that one source may lead through.
const maxEntries = 1_000_000

// Scratch reports whether a file or folder, by its own name, is hidden or an
// editor's temporary file, and so never input.
func Scratch(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") ||
		strings.HasPrefix(name, "#") && strings.HasSuffix(name, "#") ||
		slices.Contains([]string{".swp", ".swx", ".tmp", ".bak", ".orig"}, Extension(name))
}

// Find lists, sorted, the files that a declared file, folder or glob names and
// that accept takes. A source that names no such file is an error. Errors are
// diagnostics.
func Find(tree Tree, declared schema.Declared, accept func(name string) bool) ([]Entry, error) {
	name := clean(declared.Text)
	walk := walker{tree: tree, accept: accept, at: declared.At}
	info, err := tree.Stat(name)
	if err != nil && strings.ContainsAny(name, "*?[{") {
		if !doublestar.ValidatePattern(name) {
			return nil, schema.Errorf(schema.CodeSource, declared.At, "%q is not a valid glob", declared.Text)
		}
		name, walk.glob = doublestar.SplitPattern(name)
		info, err = tree.Stat(name)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), declared.Text == "":
		return nil, noFile(declared).WithDetail(nearestSibling(tree, name), "Paths are relative to the project's folder.")
	case err != nil:
		return nil, Unreadable(name, declared.At, err)
	case info.IsDir():
		err = walk.folder(name, nil, []fs.FileInfo{info}, walk.glob == "")
	case walk.glob == "" && accept(name):
		walk.found = []Entry{{Name: name, Info: info}}
	}
	if err == nil && len(walk.found) == 0 {
		err = noFile(declared).WithDetail("It holds no file of a kind that this source is read from.")
	}
	return walk.found, err
}

func noFile(declared schema.Declared) schema.Diagnostic {
	return schema.Errorf(schema.CodeSource, declared.At, "source %q matches no file", declared.Text)
}

func nearestSibling(tree Tree, name string) string {
	siblings, _ := tree.ReadDir(path.Dir(name)) // Without the folder there is just no suggestion.
	names := make([]string, len(siblings))
	for i, sibling := range siblings {
		names[i] = sibling.Name()
	}
	names = schema.Nearest(path.Base(name), names)
	for i := range names {
		names[i] = path.Join(path.Dir(name), names[i])
	}
	return schema.DidYouMean(names)
}

// walker gathers the files below a folder, following links.
type walker struct {
	tree   Tree
	accept func(name string) bool
	at     schema.Position
	// glob is matched against names relative to the first folder.
	glob    string
	visited int
	found   []Entry
}

// folder walks one folder. With all, it or a folder above it has matched the
// glob, so everything in it counts.
func (w *walker) folder(name string, folders []string, ancestors []fs.FileInfo, all bool) error {
	children, err := w.tree.ReadDir(name)
	if err != nil {
		return Unreadable(name, w.at, err)
	}
	if w.visited += len(children); w.visited > maxEntries {
		return schema.Errorf(schema.CodeLimit, w.at, "the source leads through more than %d files and folders", maxEntries)
	}
	for _, child := range children {
		if Scratch(child.Name()) {
			continue
		}
		if err := w.child(name, child, folders, ancestors, all); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) child(parent string, child fs.DirEntry, folders []string, ancestors []fs.FileInfo, all bool) error {
	name := path.Join(parent, child.Name())
	below := append(slices.Clip(folders), child.Name())
	matched := all || doublestar.MatchUnvalidated(w.glob, path.Join(below...))
	wanted := matched && w.accept(name)
	if !wanted && (child.Type().IsRegular() || !matched && !w.globReaches(below)) {
		return nil
	}
	info, err := w.tree.Stat(name)
	switch {
	case err != nil:
		return Unreadable(name, w.at, err)
	case !info.IsDir():
		if wanted {
			w.found = append(w.found, Entry{Name: name, Folders: folders, Info: info, plain: child.Type().IsRegular()})
		}
		return nil
	case slices.ContainsFunc(ancestors, func(ancestor fs.FileInfo) bool { return os.SameFile(ancestor, info) }):
		return nil // A link back up: its files are found already.
	default:
		return w.folder(name, below, append(slices.Clip(ancestors), info), matched)
	}
}

// globReaches reports whether the glob has more levels than the folder.
func (w *walker) globReaches(folder []string) bool {
	return strings.Contains(w.glob, "**") || strings.Count(w.glob, "/") >= len(folder)
}
