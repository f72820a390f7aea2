package stored

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// count tells how often a file has each of a JSON list's values, and then any doubt or the error.
func count(t testing.TB, list, text string) string {
	t.Helper()
	var listed []json.RawMessage
	if err := json.Unmarshal([]byte(list), &listed); err != nil {
		t.Fatal(err)
	}
	var values Values
	for _, value := range listed {
		values.Add(value, true)
	}
	dir := t.TempDir() + string(filepath.Separator)
	if err := os.WriteFile(dir+"s", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	tally, err := Count(dir+"s", "id", &values)
	if err != nil {
		return strings.TrimPrefix(err.Error(), dir)
	}
	var times, doubt string
	for number := range values.all {
		times += fmt.Sprint(tally.Of(number).Times)
		if why := tally.Of(number).Doubt; why != "" && doubt == "" {
			doubt = " " + strings.TrimPrefix(why, dir)
		}
	}
	return times + doubt
}

func TestEveryFormGivesTheSameCount(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("id\tn\r\n1\t3\r\n2\t3\r\n2\t3\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for form, text := range map[string]string{
		"plain":              "1\n2\n2",
		"old Mac":            "\ufeff1\r2\r\r2\r",
		"UTF-16":             wide,
		"numbers":            "1.0\n2.00\n2e+00\n",
		"quoted":             "\"ID\"\n\"1\"\n'2'\n\"2\",,\n",
		"another header":     "order\n1\n2\n2\n99\n",
		"CSV":                "n,id\n\"3,\n3\",1\n3,2\n,\n3,\"2\"\n",
		"titles":             "sep=;\nOrders;\n\n\"n\";\" Id \";\n3,5;1;\n3,5;2\n3,5;2;;\n",
		"psql":               " id \n----\n  1\n  2\n  2\n(3 rows)\n\n",
		"psql, columns":      "  n  | id \n-----+----\n 3|3 |  1\n 日本 |  2\n     |  2\n(3 Zeilen)\n\nTime: 3 ms\n",
		"psql -A":            "n|id\n\"3|1\n3|2\n3\"x|2\n(3 rows)\n",
		"psql -t":            "  1\n  2\n  2\n\n",
		"psql -x":            "-[ RECORD 1 ]\nn  | 3\nid | 1\n-[ RECORD 2 ]\nn  | 3\nid | 2\n-[ RECORD 3 ]\nn  | 3\nid | 2\n",
		"mysql":              "+---+----+\n| n | id |\n+---+----+\n| 3 |  1 |\n| 3 |  2 |\n| 3 |  2 |\n+---+----+\n3 rows in set (0.00 sec)\n",
		"mysql -tN":          "+---+\n| 1 |\n| 2 |\n| 2 |\n+---+\n",
		"mysql -B":           "n\tid\nNULL\t1\n\t2\na\\tb\t2\n",
		"mysql \\G":          "*** 1. row ***\n n: 3\nid: 1\n*** 2. row ***\nid: 2\n*** 3. row ***\nid: 2\n",
		"a header like data": " 3 \n---\n 1\n 2\n 2\n",
		"sqlite column":      "n    id\n---  --\n3 3  1 \n     2 \n3    2 \n",
		"sqlite qbox":        "┌───┬─────┐\n│ n │ id  │\n├───┼─────┤\n│ 3 │ '1' │\n│ 3 │ 2   │\n│ 3 │ 2   │\n└───┴─────┘\n",
		"sqlite markdown":    "| n | id |\n|---|----|\n| 3 | 1  |\n| 3 | 2  |\n| 3 | 2  |\n",
		"sqlite quote":       "'n','id'\n3,1\n3,'2'\nNULL,2\n",
		"sqlite line":        "    n = 3\n   id = 1\n\n   id = 2\n\n   id = 2\n",
		"sqlite json":        "[{\"n\":3,\"id\":1},\n{\"id\":\"2\"},\n{\"id\":2.0},{\"id\":null}]\n",
	} {
		for _, list := range []string{`[1, 2, 3]`, `["1", "2", "3"]`} {
			if got := count(t, list, text); got != "120" {
				t.Errorf("%s, for %s: got %s", form, list, got)
			}
		}
	}
}

func TestValuesThatLookLikeSyntax(t *testing.T) {
	for _, c := range [][3]string{
		{`["a,b", "\"q\"", "'s'", "--", "x|"]`, "a,b\n\"q\"\n--\n's'\nx|\n", "11111"},
		{`["a,b", "say \"hi\"", "two\nlines"]`, "id\n\"a,b\"\n\"say \"\"hi\"\"\"\n\"two\r\nlines\"\n", "111"},
		{`["a", "id"]`, "a\nid\n", "11"},
		{`["a", "id"]`, " id \n----\n a\n(1 row)\n", "10"},
		{`["7", "007", "7.0"]`, "007\n7.0\n", "011"},
		{`[0.5, 1e-7, 123456789012345678, 123456789012345679]`, "0.50\n0.0000001\n123456789012345678\n", "1110"},
		{`[1]`, "", "0"},
		{`[1]`, "id\n(0 rows)\n", "0"},
	} {
		if got := count(t, c[0], c[1]); got != c[2] {
			t.Errorf("%s in %q: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestWhatIsAmbiguousNamesItsLineAndCause(t *testing.T) {
	long := strings.Repeat("x", cellWidth)
	for _, c := range [][3]string{
		{`[123456789012345678]`, "id\n1.23457E+17\n", `s:2: "1.23457E+17" may be "123456789012345678" rounded`},
		{`[1, 123456789012345678]`, "n;id\n;1\n;1,23457E+17\n", `10 s:3: "1,23457E+17" may be`},
		{`[123456789012345000, 123456789012345678]`, "123456789012345000\n123456789012345000\n", `20 s:1: "123456789012345000" may be "123456789012345678" rounded`},
		{`["007", "123"]`, "123\n7\n", `01 s:2: "7" may be "007" without its leading zeros`},
		{`[1, 1234]`, "1\n\"1,234.00\"\n", `10 s:2: "1,234.00" may be "1234" written in another way`},
		{`["a", "café"]`, "a\nCAFE\n", `10 s:2: "CAFE" may be`},
		{`["a", "` + long + `yz"]`, "a\n" + long + "\nyz\n", "10 s:2: "},
		{`["a", "id"]`, "id\na\n", `10 s:1: "id" is one of the run's values`},
		{`["a", "(1 row)"]`, "a\n(1 row)\n", `10 s:2: "(1 row)" is one of the run's values`},
		{`[1, 2, 3]`, "id|n\n1|\"\n2|\"\n3|x\n", `101 s:2: "2" is one of the run's values`},
		{`[1, 2]`, "1,2\n2,1\n", `s:1: there are several columns, and none is named "id"`},
		{`[1, 2]`, " a | b \n---+---\n 1 | 2\n", "s:1: there are several columns"},
		{`[1, 2]`, `[{"a": 1, "b": 2}]`, "s:1: there are several columns"},
		{`[1, 2]`, "INSERT INTO t(a,id,b) VALUES(0,1,0);\nINSERT INTO t(a,id,b) VALUES(0,2,0);\n", "s:2: no value in the file is one of the run's"},
		{`[1, 2]`, "n|id\na|2|1\n", "s:2: this line has 3 columns, and the header 2"},
		{`[1, 2]`, "id,n\n1,\"a\n2,b\n", "s:2: a quote is not closed"},
		{`[1, 2]`, "1\n\"a\n2\n", "s:2: a quote is never closed"},
		{`[1, 2]`, "[{\"id\": 1},\n{\"id\": 2}", "s:2: the "},
		{`[1, 2]`, "1\x00\n\x002\x00", "s:1: there is a NUL"},
		{`["a", "café"]`, "a\ncaf\xe9\n", "s:2: this is not UTF-8"},
		{`[1]`, strings.Repeat("\n", mostLines+1), "s:10000001: this line is one too many"},
	} {
		if got := count(t, c[0], c[1]); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%s in %.80q: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func FuzzCount(f *testing.F) {
	for _, text := range []string{"n,id\n\"a\",1\n", "+--+--+\n|n|id|\n+--+--+\n|2|1|\n", "n   id\n--  --\na   1\n", `[{"id": 1.5e0}]`, "id = 1\n", "\"1\n\"\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := count(t, `[1, 1.5, "absent"]`, text); !strings.Contains(text, "absent") && !strings.HasPrefix(got, "s:") && !strings.HasSuffix(strings.Fields(got)[0], "0") {
			t.Errorf("found what is not there: %s", got)
		}
	})
}
