// Package kb owns the knowledge bases on disk: their format, and how they are
// checked, read, searched, locked and replaced.
//
//	<dir>/.gitignore
//	<dir>/.lock                        held by the one writer
//	<dir>/sub_agents/.staging/         files not yet published; swept by the next writer
//	<dir>/sub_agents/<name>/owner      the project's name
//	<dir>/sub_agents/<name>/kb.sqlite  never changed once it is there, only replaced
package kb

import (
	"io/fs"
	"path/filepath"
	"slices"
)

const (
	subagentsFolder = "sub_agents"
	stagingFolder   = ".staging"
	ownerFile       = "owner"
	kbFile          = "kb.sqlite"
)

// journals names the files that SQLite would apply on top of a KB.
func journals() []string { return []string{kbFile + "-wal", kbFile + "-shm", kbFile + "-journal"} }

func notOurs(file fs.DirEntry) bool {
	return !slices.Contains(append(journals(), kbFile, ownerFile), file.Name())
}

// Store is a KB folder, as one project sees it.
type Store struct {
	Dir string
	// Project is the owner of the KBs that may be changed. Open does not need it.
	Project string
	// Disk carries out every change. NewStore sets it to the real one.
	Disk Disk
}

// NewStore returns the store at dir. It creates nothing.
func NewStore(dir, project string) *Store { return &Store{Dir: dir, Project: project, Disk: osDisk{}} }

// Folder is the folder of a subagent's KB.
func (s *Store) Folder(name string) string { return filepath.Join(s.Dir, subagentsFolder, name) }

// File is the path of a subagent's KB.
func (s *Store) File(name string) string { return filepath.Join(s.Folder(name), kbFile) }
