package schema

import (
	"crypto/sha256"
	"strconv"
)

// KB is the content of a subagent's knowledge base, sample rows aside. It holds
// results only: no patterns, positions, times or machine paths.
type KB struct {
	Name   string `json:"name"`
	Config Config `json:"config"`
	Prompt string `json:"prompt"`
	// Records is sorted by key.
	Records []*Record `json:"records"`
}

// Config is a subagent's compiled settings.
type Config struct {
	Namespace      string   `json:"namespace"`
	Dialect        Dialect  `json:"dialect"`
	Description    string   `json:"description"`
	Tools          []string `json:"tools"`
	MCP            []string `json:"mcp"`
	Rules          []string `json:"rules"`
	Model          string   `json:"model"`
	MaxTurns       int      `json:"max_turns"`
	PromptVersion  string   `json:"prompt_version"`
	PromptLanguage string   `json:"prompt_language"`
	SampleRows     int      `json:"sample_rows"`
}

// Desired is a KB as the declarations want it.
type Desired struct {
	*KB
	// Carry lists the components whose records are to stay as they are stored,
	// whatever KB holds of them.
	Carry []Component
	// Resample asks for new sample rows, even of tables that have not changed.
	Resample bool
	// Why says which pattern brings a record, or what keeps it out.
	Why func(Key) string
	// Veto, if set, gives an error for a stored record that must not be removed.
	Veto func(Key) error
}

// Digest covers the whole content.
func (kb *KB) Digest() Digest {
	content := make([]byte, 0, len(kb.Prompt)*2+len(kb.Records)*sha256.Size)
	content = appendFields(content, kb.Name, kb.Prompt)
	for _, setting := range kb.Config.Settings() {
		content = appendFields(content, setting.Field, strconv.Itoa(len(setting.Value.Lines)))
		content = appendFields(content, setting.Value.Lines...)
	}
	for _, record := range kb.Records {
		digest := record.Digest()
		content = append(content, digest[:]...)
	}
	return sha256.Sum256(content)
}
