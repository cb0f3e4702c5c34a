package sqlscan_test

import (
	"slices"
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
			assert.Equal(t, want, columns[index].Aliased, sql)
		}
	}
}
