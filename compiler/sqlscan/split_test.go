package sqlscan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/compiler/sqlscan"
	"github.com/datus/datus/schema"
)

// Each script is its own expectation: a query stands between « and », and any
// other statement between ‹ and ›.
func TestStatementBoundaries(t *testing.T) {
	for dialect, scripts := range map[schema.Dialect][]string{
		"": {
			"-- paid; net\n«SELECT 'a;b' -- x;\nFROM t WHERE ok»;",
			";; «(select 1) union (select 2)»; «values (1)» -- end",
			"«select 1 from a»\n\n-- next\n«select 2\nunion all\nselect 3»\n«with x as (select 1)\nselect 4»\n‹drop table a›",
			"‹select 1 into t›; ‹with x as (select 1)\ninsert into t\nselect * from x›; ‹explain\nselect 1›;",
			"‹create view v as\nselect 1›\n«select 2»",
			"‹insert into t values (1)›\n«select 2»",
			"‹create table t as\nwith x as (select 1)\nselect 2›; ‹insert into t\nwith x as (select 1)\nselect 2›",
			"«select x from t for\nupdate»; «select case when x then 1\nend as end»",
			"{# a; b #}\n«{{ config(x=';') }}\n{% set y = 1 %}\nselect 1 {% if y %} from (a {% else %} from (b {% endif %})»",
			"«{% if x %}\nselect 1\n{% else %}\nselect 2\n{% endif %}»",
			"‹{% macro m() %} select 1; select 2 {% endmacro %}›",
			"«(with x as (select 1)\nselect 2)»; «with x as (select 1)\n((select 2) union (select 3))»",
			"```sql\n«select 1»\n```\n```\n«select 2»;\n```\n",
			"‹Question 1›\n«select 1»",
			"‹What's the top item?›\n«select 1»;\n«select 2»;\n-- that's all\n«select 3»",
			"‹Show the buyer's orders›\n«select 1»; ‹For each of the buyers' towns,›\n«select 'a'»",
			"‹create database d›\n\n«select 1»; ‹create table t (a) as\n\nselect 1 union all\n\nselect 2›",
		},
		"sqlite": {
			"‹.mode column›\n‹.print it's›\n«select [a;b]»;",
			"‹create trigger g after insert on t begin select case when 1 then 2 end; select 3; end›; «select 4»",
			"‹begin›; «select 1»; ‹end›; ‹pragma x›;",
		},
		"postgres": {
			"‹create function f() returns int as $b$ select 1; $$ $b$ language sql›; ‹do $$ begin select 1; end $$›; «select 2»",
			"‹create function f() returns int begin atomic select 1; end›; «table t»",
			"‹create trigger g after insert on t execute function f()›; «select 1»",
			"‹with x as (delete from t returning *) select * from x›; ‹with x as (update t set a = 1) select 1›",
			"‹\\echo it's›\n«select 1» \\gset p\n«select 2»\n‹\\timing›\n",
			"‹copy t from stdin›;\nit's;\tselect 1;\n\\.\n«select 2»",
			"«select * from (select 1 from t for update) x»; «select update from (select 1 as update) x»",
		},
		"mysql": {
			"‹DELIMITER $$›\n‹create definer=`a`@`b` procedure p() begin select 1; if x then select 2; end if; end›$$\n‹DELIMITER ;›\n«select 3»;",
			"‹create table x (a int)›\n\n-- seven\n«select * from e»; ‹create table x (a int) engine=innodb›\n-- eight\n«select 1»",
			"‹create table x (a int)\nselect 1›; ‹create table x\n\nselect 1›",
			"‹delimiter //›\n«select 1»//\n«select 2»//",
			"‹create procedure p() begin case x when 1 then select 1; end case; end›; «select 2»",
			"‹use shop›\n# it's\n«select 'it\\'s;', insert(a, 1, 2, 'b')»\\G\n«select 2»",
			"‹/*!40101 SET NAMES utf8 */›;\n«select 1 /*! from t */»;",
			"‹create table t\nselect 1›; «select 1 -- it's a note\nfrom t»",
		},
		"tsql": {
			"‹use shop›\nGO\n«select 1» «select top 1 with ties (a) from t with (nolock) order by a»\ngo 2 -- twice\n«select 3»",
			"‹declare @x int› ‹set @x = (select 1)› «select case when @x = 1 then 2 else 3 end» ‹print 'a'›",
			"«select a from t order by a offset 1 rows fetch next 2 rows only» ‹update t set a = 1› «select 2 union all select 3»",
			"‹insert into t (a) select 1› «select 2» ‹insert t values (1)› «select 3» ‹insert t exec p› «select 4»",
			"‹select 1 into #t› «select * from #t» ‹drop table if exists #t›",
			"«select 1» ;«with x as (select 1) select 2» «with y (a) as (select 1) select 3»",
			"‹with x as (select 1 a) update x set a = 2› «select 3»",
			"‹create or alter proc p as select 1; select 2;›\nGO\n«select 3»",
			"‹create view v as with x as (select 1) select 2›\nGO\n‹create table t (a int)› «select 3»",
			"‹if exists (select 1)› ‹begin› «select 2» ‹end› ‹else› «select 3»",
			"‹declare c cursor for select 1› ‹open c› ‹grant select, insert on t to u›\n«select 2»",
			"‹merge t using u on 1 = 1 when matched then update set a = 1 when not matched then insert values (1)›; «select 1»",
			"‹set nocount on›\n‹declare @x int›\n‹set nocount off› «select * from a inner merge join b on 1 = 1»",
			"‹:setvar a b›\n«select a,\ngo from t»",
		},
		"bigquery": {
			"‹declare x default (select 1)›; «select \"\"\"a;\n\"b\"\"\", * except (a) from t»\n«select 2»",
			"‹create temp function f(x int64) as (x + 1)›; «from t\n|> select a\n|> select b»",
		},
		"snowflake": {
			"«select * from a where y = <% v %>»;",
			"«with x (select 1)\nselect 2»",
			"‹!set x=1›\n// it's\n«select $$a;b$$»; ‹create procedure p() returns int as declare x int; begin select 1; end›; «select 2»",
		},
		"duckdb": {
			"«UNPIVOT a ON x,y INTO NAME n VALUE v»; «from (unpivot a on x into name 'n' values v, w)»; ‹select 1 into name from t›",
			"«from t\nselect a, b,»; «pivot t on a»; «select 1\nunion all by name\nselect 2»; «select [1, 2] limit 10%»",
		},
		"hive": {"‹set a.b=c›; ‹add jar /x/y.jar›; ‹from t\ninsert overwrite table a\nselect x\ninsert into b\nselect y›; «select 1»"},
		"trino": {
			"‹set session a = 1›; «with function f(x int) returns int return x\nselect f(1)»; «select '\\'»",
			"«with function f(x int) returns int begin if x > 1 then return 1; end if; return x*2; end\nselect f(a) from t»; «select 2»",
		},
	} {
		for _, marked := range scripts {
			script := strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace(marked)
			statements, err := sqlscan.Split(script, dialect)
			if assert.NoError(t, err, marked) {
				assert.Equal(t, marked, mark(script, statements), dialect)
			}
		}
	}
}

func mark(script string, statements []sqlscan.Statement) string {
	var marked strings.Builder
	end := 0
	for _, statement := range statements {
		before, after := "‹", "›"
		if statement.IsQuery {
			before, after = "«", "»"
		}
		marked.WriteString(script[end:statement.Offset] + before + statement.SQL + after)
		end = statement.Offset + len(statement.SQL)
	}
	return marked.String() + script[end:]
}

func TestStatementsHavePlacesAndComments(t *testing.T) {
	statements, err := sqlscan.Split("-- one\nselect 1; -- same line\n/* two */\n  select 2 -- inside\n+ 2;", "")
	require.NoError(t, err)
	require.Len(t, statements, 2)
	second := statements[1]
	assert.Equal(t, []int{4, 3}, []int{second.Line, second.Column})
	require.Len(t, second.Comments, 1)
	assert.Equal(t, "/* two */", second.Comments[0].Text)
}

func TestTextThatIsCutShort(t *testing.T) {
	for marked, message := range map[string]string{
		"select 1; select ^'a":                      "unterminated string",
		"select 1\nWhat^'s next?\nselect 2 -- it's": "unterminated string",
		`select ^"a`:                          "unterminated quoted name",
		"select 1; ^/* a":                     "unterminated comment",
		"select ^$$a":                         "unterminated string",
		"select ^{{ a":                        "unterminated template tag",
		"select * from ^(select 1":            "never closed",
		"select 1^)":                          "never opened",
		"select a ^from":                      `after "FROM"`,
		"select a^, -- b":                     `after ","`,
		"select a from t where a ^>;":         `after ">"`,
		"select a from t order ^by":           `after "BY"`,
		"select 1 union ^all":                 `after "ALL"`,
		"select ^*":                           `after "*"`,
		"select case when a then ^b":          "inside a CASE",
		"^with x as (select 1)":               "no query after it",
		"^create trigger g begin select 1; x": "has no END",
		"copy t from stdin;^\n1\t2\n":         "rows of COPY",
	} {
		_, err := sqlscan.Split(strings.Replace(marked, "^", "", 1), schema.DialectPostgres)
		var failure *sqlscan.Error
		if assert.ErrorAs(t, err, &failure, marked) {
			assert.Contains(t, failure.Message, message, marked)
			assert.Equal(t, strings.Index(marked, "^"), failure.Offset, marked)
		}
	}
}

func TestLengthHasALimit(t *testing.T) {
	query := "select 1" + strings.Repeat(", 100", sqlscan.MaxQueryBytes/5) + " from t"
	_, err := sqlscan.Split(query, "")
	var failure *sqlscan.Error
	require.ErrorAs(t, err, &failure)
	assert.True(t, failure.Limit)
	assert.Equal(t, "?", reads(query, ""))

	_, err = sqlscan.Split("insert into u "+query, "")
	assert.NoError(t, err)
}

func TestStatementsHaveALimit(t *testing.T) {
	_, err := sqlscan.Split(strings.Repeat("a;", sqlscan.MaxStatements+1), "")
	var failure *sqlscan.Error
	require.ErrorAs(t, err, &failure)
	assert.True(t, failure.Limit)
}

func TestNestingHasALimit(t *testing.T) {
	nested := func(depth int) string {
		return strings.Repeat("select * from (", depth) + "select * from t" + strings.Repeat(")", depth)
	}
	_, err := sqlscan.Split(nested(sqlscan.MaxNesting), "")
	require.NoError(t, err)
	assert.Equal(t, "t", reads(nested(sqlscan.MaxNesting), ""))

	_, err = sqlscan.Split(nested(sqlscan.MaxNesting+1), "")
	var failure *sqlscan.Error
	require.ErrorAs(t, err, &failure)
	assert.True(t, failure.Limit)
	assert.Equal(t, "?", reads(nested(sqlscan.MaxNesting+1), ""))
}
