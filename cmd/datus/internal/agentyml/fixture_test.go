package agentyml_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/datus/datus/cmd/datus/internal/agentyml"
	"github.com/datus/datus/cmd/datus/internal/pipeline"
	"github.com/datus/datus/compiler"
	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/schema"
)

// folder is a project's folder, whose home folder is its "home".
type folder struct {
	*testing.T
	dir source.Disk
}

func newFolder(t *testing.T) folder { return folder{t, source.Disk(t.TempDir())} }

func (f folder) write(name, text string) {
	require.NoError(f, os.MkdirAll(filepath.Dir(f.dir.Path(name)), 0o777))
	require.NoError(f, os.WriteFile(f.dir.Path(name), []byte(text), 0o666))
}

func (f folder) tryImport(name, text string, options agentyml.ImportOptions) (*agentyml.Imported, error) {
	document, err := agentyml.Parse(name, []byte(text))
	if err != nil {
		return nil, err
	}
	options.Project, options.Dir, options.Home = "acme", f.dir, f.dir.Path("home")
	imported, err := agentyml.Import(f.Context(), document, options)
	if err == nil {
		for _, file := range imported.Files {
			f.write(file.Name, file.Text)
		}
	}
	return imported, err
}

// importFile gives the project that a file becomes, and all the notes on it.
func (f folder) importFile(name, text string) (*schema.Project, string) {
	imported, err := f.tryImport(name, text, agentyml.ImportOptions{})
	require.NoError(f, err)
	var notes strings.Builder
	for _, note := range append(imported.Lost, imported.Todo...) {
		notes.WriteString(note.Text + "\n")
	}
	return f.load().Project, notes.String()
}

func (f folder) load() *pipeline.Run {
	run, diagnostics := pipeline.NewWorkspace(string(f.dir), func(string) string { return "" }).Load(f.Context())
	require.NotNil(f, run, diagnostics.Error())
	return run
}

// export exports the project, for the file into unless that is "".
func (f folder) export(generation agentyml.Generation, into string) (*agentyml.Exported, schema.Diagnostics) {
	run, options := f.load(), agentyml.ExportOptions{For: generation}
	result := run.Compile(f.Context(), compiler.Options{})
	require.False(f, result.Diagnostics.HasErrors(), result.Diagnostics.Error())
	if into != "" {
		var err error
		options.Into, err = agentyml.Parse("agent.yml", []byte(into))
		require.NoError(f, err)
	}
	return agentyml.Export(f.Context(), run.Compiler, result.Builds, options)
}

func (f folder) tryUpdate(text string) (string, []agentyml.Change, error) {
	exported, diagnostics := f.export("", text)
	if exported == nil {
		return "", nil, diagnostics
	}
	content, changes, err := exported.Update(true)
	return string(content), changes, err
}

// update exports into a file, and checks that a second run changes nothing.
func (f folder) update(text string) string {
	updated, _, err := f.tryUpdate(text)
	require.NoError(f, err)
	again, changes, err := f.tryUpdate(updated)
	require.NoError(f, err)
	require.Empty(f, changes)
	require.Equal(f, updated, again)
	return updated
}

func (f folder) tables(file string, names ...string) {
	var script strings.Builder
	for _, name := range names {
		script.WriteString(`CREATE TABLE "` + name + `" (id INTEGER, email TEXT);` + "\n")
	}
	f.write(file, script.String())
}

// queries writes a query for each path, whose parts are separated by "|".
func (f folder) queries(paths ...string) {
	for i, path := range paths {
		parts := strings.Split(path, "|")
		last := len(parts) - 1
		if last == 0 {
			f.write("queries/"+path+".sql", "SELECT 1;\n")
			continue
		}
		f.write("queries/"+string(rune('a'+i))+".yml",
			"name: '"+parts[last]+"'\nsql: SELECT 1\nsubject_tree: '"+strings.Join(parts[:last], "/")+"'\n")
	}
}
