package git_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/cmd/datus/internal/git"
	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/schema"
)

type clone struct {
	*testing.T
	source.Disk
}

func newClone(t *testing.T, options ...string) clone {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	c := clone{t, source.Disk(t.TempDir())}
	c.git(append([]string{"init"}, options...)...)
	return c
}

func (c clone) git(args ...string) {
	identity := []string{"-C", c.Path("."), "-c", "user.name=a", "-c", "user.email=a@example.com"}
	output, err := exec.Command("git", append(identity, args...)...).CombinedOutput()
	require.NoError(c, err, "%s", output)
}

func (c clone) write(name, content string) {
	require.NoError(c, os.MkdirAll(filepath.Dir(c.Path(name)), 0o777))
	require.NoError(c, os.WriteFile(c.Path(name), []byte(content), 0o666))
}

func (c clone) link(name, target string) {
	if err := os.Symlink(target, c.Path(name)); err != nil {
		c.Skip("no symbolic links:", err)
	}
}

func (c clone) commit() {
	c.git("add", ".")
	c.git("commit", "-m", "commit")
}

func (c clone) open(folder string) *git.Tree {
	tree, err := git.Open(c.Context(), source.Disk(c.Path(folder)), "HEAD")
	require.NoError(c, err)
	c.Cleanup(func() { _ = tree.Close() })
	return tree
}

func content(t *testing.T, tree source.Tree, name string) string {
	data, err := tree.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func TestOnlyWhatDiffersIsCopied(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			c := newClone(t, "--object-format="+format)
			for _, name := range []string{"same é.sql", "changed.sql", "logged.db"} {
				c.write(name, "old")
			}
			c.commit()
			c.write("changed.sql", "new")
			c.write("logged.db-wal", "changes")
			tree := c.open(".")

			for name, shared := range map[string]bool{"same é.sql": true, "changed.sql": false, "logged.db": false} {
				then, err := tree.Stat(name)
				require.NoError(t, err)
				now, err := c.Stat(name)
				require.NoError(t, err)
				assert.Equal(t, shared, os.SameFile(then, now), name)
				assert.Equal(t, "old", content(t, tree, name))
			}
			copied, err := tree.Locate("changed.sql")
			require.NoError(t, err)
			require.NoError(t, tree.Close())
			assert.NoFileExists(t, copied)
		})
	}
}

func TestLinksAreThoseOfTheCommit(t *testing.T) {
	c := newClone(t)
	c.write("project/datus.cue", "")
	c.write("old/a.sql", "old")
	c.link("project/queries", "../old")
	c.link("project/absolute.sql", c.Path("old/a.sql"))
	c.link("project/endless", "endless")
	c.link("old/up", ".")
	c.commit()
	require.NoError(t, os.RemoveAll(c.Path("old")))
	require.NoError(t, os.Remove(c.Path("project/queries")))
	c.write("project/queries/b.sql", "new")
	entrance := filepath.Join(t.TempDir(), "entrance")
	c.link(entrance, c.Path("project"))
	tree := c.open(entrance)

	found, err := source.Find(tree, schema.Declared{Text: "queries"}, func(string) bool { return true })
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.Equal(t, "old", content(t, tree, found[0].Name))
	target, err := tree.Resolve("absolute.sql")
	require.NoError(t, err)
	assert.Equal(t, "../old/a.sql", target)
	_, err = tree.Stat("endless")
	assert.ErrorContains(t, err, "too many levels")
}

func TestBorrowTakesOnlyWhatIsNamed(t *testing.T) {
	c := newClone(t)
	c.write("datus.cue", "")
	c.commit()
	c.write("new/deep/shop.db", "tables")
	c.write("new/query.sql", "")
	tree := c.open(".")
	tree.Borrow("new/deep/shop.db")

	assert.Equal(t, "tables", content(t, tree, "new/deep/shop.db"))
	_, err := tree.Stat("new/query.sql")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestNoConfiguredProgramRuns(t *testing.T) {
	c := newClone(t)
	c.write(".gitattributes", "* filter=x diff=x")
	c.write("a.sql", "old")
	c.commit()
	c.write("a.sql", "new")
	for _, key := range []string{"core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"} {
		c.git("config", key, "touch ran; cat")
	}
	assert.Equal(t, "old", content(t, c.open("."), "a.sql"))
	assert.NoFileExists(t, c.Path("ran"))
}

func TestAFolderLaidOutAsARepositoryIsRefused(t *testing.T) {
	c := newClone(t)
	c.git("init", "--bare", "project")
	_, err := git.Open(t.Context(), source.Disk(c.Path("project")), "HEAD")
	assert.ErrorContains(t, err, "cannot use bare repository")
}

func TestASubfolderIsFoundFromAHook(t *testing.T) {
	c := newClone(t)
	c.write("project/datus.cue", "old")
	c.commit()
	t.Setenv("GIT_DIR", c.Path(".git"))
	assert.True(t, c.open("project").Committed("datus.cue"))
}
