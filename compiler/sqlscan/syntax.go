package sqlscan

import "github.com/datus/datus/schema"

// syntax is the set of lexical and scoping rules in which dialects differ.
type syntax uint16

const (
	backslashEscapes syntax = 1 << iota
	doubleQuotedStrings
	tripleQuotes
	dollarQuotes
	bracketNames
	hashComments
	slashComments
	nestedComments
	// implicitRecursion lets a CTE read itself without the word RECURSIVE.
	implicitRecursion
)

func syntaxOf(dialect schema.Dialect) syntax {
	switch dialect {
	case schema.DialectSQLite:
		return bracketNames | implicitRecursion
	case schema.DialectPostgres, schema.DialectDuckDB:
		return dollarQuotes | nestedComments
	case schema.DialectMySQL:
		return backslashEscapes | doubleQuotedStrings | hashComments
	case schema.DialectSnowflake:
		return backslashEscapes | dollarQuotes | slashComments | implicitRecursion
	case schema.DialectBigQuery:
		return backslashEscapes | doubleQuotedStrings | tripleQuotes | hashComments
	case schema.DialectTSQL:
		return bracketNames | nestedComments | implicitRecursion
	case schema.DialectHive:
		return backslashEscapes | doubleQuotedStrings
	default:
		return dollarQuotes
	}
}

func (s syntax) has(rule syntax) bool { return s&rule != 0 }
