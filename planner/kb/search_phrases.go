package kb

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// maxPhrases is how many different words of a question are searched for.
const maxPhrases = 128

// stopWords say how a question is asked, not what about. Names seldom have them,
// so BM25 would take one in a comment for a rare and telling word.
const stopWords = " a about all also an and any are as at be been between both but by can could did do does each for from " +
	"give had has have how i if in into is it its many me much my no not of on only or our please s show so such than that " +
	"the their them then there these they this those to us was we were what when where which while who whom whose why " +
	"will with within would you your "

// phrases is what a question is searched by: distinct texts in lower case, which
// hold only letters, digits and spaces, and so nothing that FTS5 takes for syntax.
type phrases []string

func phrasesOf(question string) phrases {
	var telling, common phrases
	for field := range strings.FieldsSeq(question) {
		var spaced []string
		for word, unspaced := range words(field) {
			switch {
			case unspaced && utf8.RuneCountInString(word) == 1:
				telling.add(word)
			case unspaced:
				for pair := range pairs(word) {
					telling.add(pair)
				}
			default:
				spaced = append(spaced, word)
				for _, term := range slices.AppendSeq([]string{word}, parts(word)) {
					if strings.Contains(stopWords, " "+strings.ToLower(term)+" ") {
						common.add(term)
					} else {
						telling.add(term)
					}
				}
			}
		}
		// A name such as order_items counts for more where it stands whole.
		const longestName = 8
		if len(spaced) > 1 && len(spaced) <= longestName && strings.ContainsAny(field, "_.") {
			telling.add(strings.Join(spaced, " "))
		}
	}
	if len(telling) == 0 {
		return common
	}
	return telling
}

func (p *phrases) add(phrase string) {
	if len(*p) == maxPhrases {
		return
	}
	if phrase = strings.ToLower(phrase); !slices.Contains(*p, phrase) {
		*p = append(*p, phrase)
	}
}

// addGlued adds the words of names that hold a word of the question with no mark
// around it: PostgreSQL makes sbcustomer of sbCustomer.
func (p *phrases) addGlued(names string) {
	const shortestStem, longestEnding = 5, len("ing")
	known := map[string]bool{}
	var candidates []string
	for word := range words(names) {
		for part := range parts(word) {
			if len(part) > shortestStem && !known[part] {
				known[part] = true
				candidates = append(candidates, strings.ToLower(part))
			}
		}
	}
	for _, phrase := range *p {
		stem := strings.TrimSuffix(phrase, "s")
		// Many a question asks for a count, and means no account, country or discount.
		if len(stem) < shortestStem || stem == "count" {
			continue
		}
		for _, name := range candidates {
			// A mere inflection is found already, and would count twice.
			if before, after, found := strings.Cut(name, stem); found && (before != "" || len(after) > longestEnding) {
				p.add(name)
			}
		}
	}
}

// expression is the FTS5 query for records that have any of the phrases.
func (p *phrases) expression() string {
	quoted := make([]string, len(*p))
	for i, phrase := range *p {
		quoted[i] = `"` + phrase + `"`
		if r, size := utf8.DecodeRuneInString(phrase); size == len(phrase) && scriptOf(r) == unspacedScript {
			quoted[i] += "*"
		}
	}
	return strings.Join(quoted, " OR ")
}
