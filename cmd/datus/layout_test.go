package main

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestSameInputGivesSameBytesHoweverItIsSaved(t *testing.T) {
	clean := newProject(t, "../../examples/shop")
	clean.run("apply", "--auto-approve")

	for name, save := range map[string]func(string) (string, error){
		"in another folder": func(text string) (string, error) { return text, nil },
		"BOM and CRLF":      func(text string) (string, error) { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), nil },
		"UTF-16":            unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "../../examples/shop")
			require.NoError(t, fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				text, err := save(p.read(name))
				p.write(name, text)
				return err
			}))
			require.NoError(t, os.Rename(p.path("subagents/sales.cue"), p.path("a.cue")))
			p.run("apply", "--auto-approve", "--strict")
			assert.Equal(t, clean.fingerprint(), p.fingerprint())
		})
	}
}
