package cli

import (
	"io"
	"path/filepath"

	"github.com/datus/datus/cmd/datus/internal/git"
	"github.com/datus/datus/planner/render"
)

// onRunner reports whether a GitHub Actions runner is reading the output.
func (s *session) onRunner() bool { return s.Getenv("GITHUB_ACTIONS") == "true" }

// forRunner gives a stream on which no user's text can pass for a workflow command.
func (s *session) forRunner(stream io.Writer) io.Writer {
	if !s.onRunner() {
		return stream
	}
	return inertWriter{stream}
}

// inertWriter relies on no write ending within a name or a line of users' text.
type inertWriter struct{ stream io.Writer }

func (w inertWriter) Write(text []byte) (int, error) {
	if _, err := io.WriteString(w.stream, render.Inert(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// projectFolder is the project's place in its repository, the same in every clone.
// Outside a repository it is absolute.
func (s *session) projectFolder() string {
	if s.workspace == nil {
		return "."
	}
	dir := withoutLinks(string(s.workspace.Dir))
	root, found := git.Root(dir)
	if !found { // Without git, actions/checkout unpacks an archive.
		root = withoutLinks(s.Getenv("GITHUB_WORKSPACE"))
	}
	if relative, err := filepath.Rel(root, dir); err == nil && filepath.IsLocal(relative) {
		dir = relative
	}
	return filepath.ToSlash(dir)
}

func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
