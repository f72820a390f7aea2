package multilang

import "testing"

func TestExceptionIn(t *testing.T) {
	const python = "Traceback (most recent call last):\n  File \"b.py\", line 3, in f\n    g()\n    ^^^\n"
	for words, want := range map[string]string{
		"Python Odd raised\n" + python + "my.Odd: two\n  lines\n":                         "my.Odd: two\n  lines",
		python + "KeyError: 1\n\nDuring handling, another:\n\n" + python + "ValueError\n": "ValueError",
		python: "",
		"  + Exception Group Traceback (most recent call last):\n  |   File\n  | ExceptionGroup: two\n    | Traceback (most recent call last):\n": "ExceptionGroup: two",
		"Error: handled\nother output\n\nTypeError: a\n    at f\n":                                                                                "TypeError: a",
		"ValueError: a\nother output\n": "ValueError: a",
		"b.js:1\nthrow e\n^\n\nTypeError: a\nError: b\n    at f (b.js:1:7)\n\nNode.js v22\n":                       "TypeError: a\nError: b",
		"Error: old\n    at f\nError [ERR_X]: new\r\n    at g\r\n":                                                 "Error [ERR_X]: new",
		"Exception in thread \"io\" java.io.IOException: full\n\tat A.f(A.java:1)\nCaused by: x.Error\n\tat B.g\n": "java.io.IOException: full",
		"panic: boom\n\ngoroutine 1 [running]:\nmain.main()\n":                                                     "panic: boom",
		"Errors so far: 0\nall is well\n":                                                                          "",
	} {
		if got := exceptionIn(words); got != want {
			t.Errorf("in %q: got %q, want %q", words, got, want)
		}
	}
}
