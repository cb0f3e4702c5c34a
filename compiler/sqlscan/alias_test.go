package sqlscan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/datus/datus/compiler/sqlscan"
)

func TestNamesThatAreOnlyAliases(t *testing.T) {
	for sql, want := range map[string]bool{
		"select amt as ssn from o join c using(id) order by ssn":                        true,
		"select amt SSN from o group by ssn having abs(ssn) > 1":                        true,
		"select a as ssn from o union select b from c order by ssn":                     true,
		"select ssn from (select x as ssn from t) s where s.ssn > 1":                    true,
		"with a as (select x as ssn from t), b as (select * from a) select ssn from b":  true,
		"with a (ssn) as (select x from t) select a.ssn from a join c on c.ssn = 1":     true,
		"select ssn from (values (1)) v (ssn)":                                          true,
		"select ssn as ssn from t order by ssn":                                         false,
		"select x as ssn from t where ssn = 1":                                          false,
		"select x as ssn from t where SSN = 1 order by ssn":                             false,
		"select x as ssn, rank() over (order by ssn) from t":                            false,
		"select x as ssn from t order by (select max(ssn) from c)":                      false,
		"select x as ssn from t; select 1 from c order by ssn":                          false,
		"select cast(x as ssn) from t order by ssn":                                     false,
		"with a as (select x as ssn from t) select ssn from c":                          false,
		"select ssn from (select x as ssn from t) union select ssn from c":              false,
		"select b.ssn from (select x as ssn from t) a, (select * from c) b":             false,
		"with recursive a as (select * from c union select * from a) select ssn from a": false,
	} {
		columns := sqlscan.Columns(sql, "")
		index := slices.IndexFunc(columns, func(c sqlscan.ColumnRef) bool { return c.Name == "ssn" && c.Table == nil })
		if assert.GreaterOrEqual(t, index, 0, sql) {
			assert.Equal(t, want, len(columns[index].Tables) == 0 && !columns[index].Unbound, sql)
		}
	}
}

// A star in the expectation stands for any table.
func TestTheTablesThatAColumnMayBeOf(t *testing.T) {
	for sql, want := range map[string]string{
		"select email from o where cid in (select id from c)":                                "o",
		"with x as (select id from c) select email from o join x on x.id = cid":              "o",
		"select email from o union all select name from c":                                   "o",
		"select email from o, (select count(*), a * b from c) x":                             "o",
		"select email from (select o.* from o join c using (id)) x":                          "o",
		"select x.email from (select * from o) x, c":                                         "o",
		"select email from o, unnest(tags) t":                                                "o",
		"select 1 from c where id in (select cid from o where email = 'a')":                  "c o",
		"select 1 from c, (select email from o) x":                                           "o",
		"select 1 from c, lateral (select email from o) x":                                   "c o",
		"with x as (select * from c), y as (select distinct x.* from x) select email from y": "c",
		"with x as ((select * from c) union (select * from o)) select email from x":          "c o",
		"select x.email from ((select * from c) union select * from o) x":                    "c o",
		"select email from (select top 5 * from c) x, (from o) y":                            "c o",
		"select x.email from (c join o using (id)) x":                                        "c o",
		"select * from c union select * from o order by email":                               "c o",
		"with recursive x as (select * from c union select * from x) select email from x":    "c",
		"select email from {{ ref('c') }}":                                                   "*",
		"lower(email)":                                                                       "*",
	} {
		var tables []string
		for _, column := range sqlscan.Columns(sql, "") {
			if column.Name != "email" {
				continue
			}
			for _, table := range column.Tables {
				tables = append(tables, table.String())
			}
			if column.Unbound {
				tables = append(tables, "*")
			}
		}
		assert.Equal(t, want, strings.Join(tables, " "), sql)
	}
}
