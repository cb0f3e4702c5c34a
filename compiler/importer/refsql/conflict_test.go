package refsql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/datus/datus/schema"
)

// In each text, § stands before the marker that is reported.
func TestAMergeConflictIsAnErrorAtItsLine(t *testing.T) {
	for extension, texts := range map[string][]string{
		".sql": {
			"select a\n§<<<<<<< HEAD\nfrom b\n=======\nfrom c\n>>>>>>> feat\n",
			"§<<<<<<< HEAD\nselect 1;\n=======\nselect 2;\n>>>>>>> feat\n",
			"select 1;\n§=======\nselect 2;",
			"select a\n§>>>>>>> feat\nfrom t",
			"/*\n§<<<<<<< HEAD\nOld\n=======\nNew\n>>>>>>> feat\n*/\nselect 1",
		},
		".csv": {
			"question,sql\n§<<<<<<< HEAD\nA,select 1\n=======\nA,select 2\n>>>>>>> feat\n",
			"§<<<<<<< HEAD\nsql,question\n=======\nquestion,sql\n>>>>>>> feat\nA,select 1\n",
			"sql,question\n§<<<<<<< HEAD\nselect 1,A\n=======\nselect 2,A\n>>>>>>> feat\n",
			"question,sql\n\"A\nB\",\"select a\n§<<<<<<< HEAD\nfrom b\"\n=======\nfrom c\"\n>>>>>>> feat\n",
			"question,sql\n\"A\n§<<<<<<< HEAD\nB\n=======\nC\n>>>>>>> feat\n\",select 1\n",
			"question,sql\nA,select 1\n§=======\nA,select 2\n",
		},
	} {
		for _, text := range texts {
			before, after, _ := strings.Cut(text, "§")
			_, problems := parse(extension, before+after)
			if assert.Len(t, problems, 1, text) {
				assert.Equal(t, schema.Error, problems[0].Severity, text)
				assert.Contains(t, problems[0].Summary, "merge conflict", text)
				assert.Equal(t, strings.Count(before, "\n")+1, problems[0].Line, text)
			}
		}
	}
}

func TestBannersAndStringsAreNoConflict(t *testing.T) {
	const sql = "/*\n=======\nTitle\n=======\n*/\n-- =======\nselect '\n<<<<<<< HEAD\n=======\n>>>>>>> feat\n'"
	assert.Len(t, records(t, ".sql", sql), 1)
	assert.Len(t, records(t, ".csv", "question,sql\n\"Revenue\n=======\",\""+sql+"\"\n"), 1)
}
