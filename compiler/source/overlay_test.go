package source_test

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/schema"
)

func TestOverlayShowsAnEditAndLeavesTheDisk(t *testing.T) {
	disk := source.Disk(t.TempDir())
	for _, name := range []string{"datus.cue", "gone.cue", "kept.cue"} {
		require.NoError(t, os.WriteFile(disk.Path(name), []byte("old"), 0o666))
	}
	overlay := source.NewOverlay(disk)
	overlay.Write("datus.cue", "changed")
	overlay.Write("subagents/deep/new.cue", "new")
	overlay.Remove("gone.cue")

	texts := func(tree source.Tree) (texts []string) {
		files, diagnostics := source.Declarations(tree)
		require.Empty(t, diagnostics)
		for _, file := range files {
			texts = append(texts, file.Name+"="+file.Text)
		}
		return texts
	}
	assert.Equal(t, []string{"datus.cue=changed", "kept.cue=old", "subagents/deep/new.cue=new"}, texts(overlay))
	assert.Equal(t, []string{"datus.cue=old", "gone.cue=old", "kept.cue=old"}, texts(disk))
	_, err := overlay.Stat("gone.cue")
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = overlay.ReadFile("gone.cue")
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestOverlayFollowsLinkedFolders(t *testing.T) {
	disk := source.Disk(t.TempDir())
	require.NoError(t, os.Mkdir(disk.Path("real"), 0o777))
	if err := os.Symlink("real", disk.Path("inside")); err != nil {
		t.Skip("this system makes no links: ", err)
	}
	require.NoError(t, os.Symlink(t.TempDir(), disk.Path("outside")))
	overlay := source.NewOverlay(disk)
	overlay.Write("inside/a.tmpl", "text")
	overlay.Write("outside/a.tmpl", "text")

	file, err := source.ReadInside(overlay, schema.Declared{Text: "inside/a.tmpl"})
	require.NoError(t, err)
	assert.Equal(t, "text", file.Text)
	_, err = source.ReadInside(overlay, schema.Declared{Text: "outside/a.tmpl"})
	require.ErrorContains(t, err, "outside the project")
}
