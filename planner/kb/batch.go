package kb

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// maxSyncs is how many syncs wait on the disk at once. A file system commits
// those that wait together in one go.
const maxSyncs = 32

// Batch is a set of changes to a store. Nothing shows until Commit, and from
// then on each KB changes by one rename, so it is always wholly old or wholly new.
type Batch struct {
	store *Store
	syncs errgroup.Group

	mutex   sync.Mutex
	staged  []staged
	deletes []string
}

type staged struct {
	name string
	// replaces is the folder that holds the KB now, if one does. Its name may differ in case.
	replaces string
}

// Begin starts a batch. The caller closes it.
func (w *Writer) Begin() (*Batch, error) {
	batch := &Batch{store: w.store}
	batch.syncs.SetLimit(maxSyncs)
	if err := w.store.Disk.MkdirAll(batch.staging("")); err != nil {
		return nil, failure("write to the KB folder", err)
	}
	return batch, nil
}

func (b *Batch) staging(name string) string {
	return filepath.Join(b.store.Folder(stagingFolder), name)
}

// Stage writes a KB's file where no reader looks. replaces names the folder of
// the project's that it goes into, or is empty for a new one. It is safe for
// concurrent use.
func (b *Batch) Stage(name, replaces string, file []byte) error {
	path := b.staging(name)
	written, err := []string{path}, error(nil)
	if replaces != "" {
		err = b.store.Disk.WriteFile(path, file)
	} else {
		// A new folder appears whole, so that there is never one without an owner.
		written = append(written, filepath.Join(path, kbFile), filepath.Join(path, ownerFile))
		if err = b.store.Disk.MkdirAll(path); err == nil {
			err = errors.Join(b.store.Disk.WriteFile(written[1], file), b.store.Disk.WriteFile(written[2], []byte(b.store.Project+"\n")))
		}
	}
	if err != nil {
		return unchanged("write the KB of "+name, err)
	}
	b.sync(written...)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.staged = append(b.staged, staged{name, replaces})
	return nil
}

// Delete marks a folder of the project's for deletion.
func (b *Batch) Delete(name string) { b.deletes = append(b.deletes, name) }

func (b *Batch) sync(paths ...string) {
	for _, path := range paths {
		b.syncs.Go(func() error { return b.store.Disk.Sync(path) })
	}
}

// Commit waits until every staged file is durable, publishes them, and deletes last.
func (b *Batch) Commit() error {
	if err := b.syncs.Wait(); err != nil {
		return unchanged("sync the new KBs", err)
	}
	slices.SortFunc(b.staged, func(a, b staged) int { return strings.Compare(a.name, b.name) })
	for _, kb := range b.staged {
		if err := b.publish(kb); err != nil {
			return partly("publish the KB of "+kb.name, err)
		}
	}
	for _, name := range b.deletes {
		if err := b.destroy(name); err != nil {
			return partly("delete the KB of "+name, err)
		}
	}
	b.sync(b.store.Folder(""))
	if err := b.syncs.Wait(); err != nil {
		return partly("sync the KB folder", err)
	}
	return nil
}

func (b *Batch) publish(kb staged) error {
	disk, folder := b.store.Disk, b.store.Folder(kb.name)
	if kb.replaces == "" {
		// An empty folder may be in the way. Anything else makes this fail, and stays.
		if info, err := os.Lstat(folder); err == nil && info.IsDir() {
			if err := disk.Remove(folder); err != nil {
				return err
			}
		}
		return disk.Rename(b.staging(kb.name), folder)
	}
	// SQLite would play a journal of the old file over the new one.
	if err := b.remove(kb.replaces, journals()...); err != nil {
		return err
	}
	if err := disk.Rename(b.staging(kb.name), b.store.File(kb.replaces)); err != nil {
		return err
	}
	if kb.replaces != kb.name {
		if err := disk.Rename(b.store.Folder(kb.replaces), folder); err != nil {
			return err
		}
	}
	b.sync(folder)
	return nil
}

// destroy takes a KB's folder away in one rename. One that also holds files that
// are not ours stays, and keeps its owner, so that the name can be used again.
func (b *Batch) destroy(name string) error {
	children, err := os.ReadDir(b.store.Folder(name))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(children, notOurs) {
		err := b.remove(name, append(journals(), kbFile)...)
		b.sync(b.store.Folder(name))
		return err
	}
	return b.store.Disk.Rename(b.store.Folder(name), b.staging(name+".deleted"))
}

func (b *Batch) remove(name string, files ...string) error {
	for _, file := range files {
		if err := b.store.Disk.Remove(filepath.Join(b.store.Folder(name), file)); err != nil {
			return err
		}
	}
	return nil
}

// Close removes what was staged and not published, and what was deleted.
func (b *Batch) Close() error {
	_ = b.syncs.Wait() // Commit has reported these, or their files are being given up.
	if err := b.store.Disk.RemoveAll(b.staging("")); err != nil {
		return failure("remove the staging folder", err).WithDetail("The next apply removes it.")
	}
	return nil
}

func unchanged(attempt string, err error) error {
	return failure(attempt, err).WithDetail("No KB was changed.")
}

func partly(attempt string, err error) error {
	return failure(attempt, err).WithDetail("Each KB is wholly old or wholly new. Apply again to finish.")
}
