package metadata

import (
	"os"
	"path"
	"strings"

	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/schema"
)

// File is a database file, a schema script or a dbt artifact.
type File struct {
	// Name is the file as the project writes it, with forward slashes.
	Name string
	// Path is where the file is on disk.
	Path string
}

// stem is the name without its folders and extension.
func (f File) stem() string { return strings.TrimSuffix(path.Base(f.Name), path.Ext(f.Name)) }

func (f File) position() schema.Position { return schema.Position{File: f.Name} }

// size refuses anything but an ordinary file with something in it.
func (f File) size() (int64, error) {
	info, err := os.Stat(f.Path)
	switch {
	case err != nil:
		return 0, source.Unreadable(f.Name, f.position(), err)
	case !info.Mode().IsRegular():
		return 0, schema.Errorf(schema.CodeSource, f.position(), "this is not an ordinary file").
			WithDetail("Point the database's path at the file itself.")
	case info.Size() == 0:
		return 0, schema.Errorf(schema.CodeSource, f.position(), "the file is empty").
			WithDetail("Restore it, or take it out of the database's path.")
	}
	return info.Size(), nil
}

// read gives the content of a file of at most limit bytes.
func (f File) read(limit int64) ([]byte, error) {
	size, err := f.size()
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, schema.Errorf(schema.CodeLimit, f.position(), "the file is larger than %d MiB", limit>>20).
			WithDetail("Leave out what does not describe tables, or split it.")
	}
	data, err := os.ReadFile(f.Path)
	if err != nil {
		return nil, source.Unreadable(f.Name, f.position(), err)
	}
	return data, nil
}

func (f File) unreadable(cause string) error {
	return schema.Errorf(schema.CodeSource, f.position(), "the database cannot be read: %s", cause).
		WithDetail("Check that the file is a whole database of the declared type, and that no other program has it locked.")
}

func (f File) withoutTables() error {
	return schema.Errorf(schema.CodeSource, f.position(), "the file defines no table").
		WithDetail("Check that it is complete, or take it out of the database's path.")
}
