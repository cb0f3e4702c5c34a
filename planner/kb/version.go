package kb

// Holds reports whether a subagent's file is, intact, the version that the reader
// has. It checks every byte: an inode, a size and a time can all come again, and
// an edit leaves the seal as it was.
func (s *Store) Holds(name string, reader *Reader) bool {
	entry, err := inspectFile(s.File(name), nil)
	return err == nil && entry.Condition == Intact && entry.Checksum == reader.Checksum
}
