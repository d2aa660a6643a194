"""Sound Go projects, in which the tests plant faults."""

from codeteam.scenario import Example
from codeteam.spec import Spec

MOD = "module app\n\ngo 1.22\n"

TOOL_SPEC = Spec(language="go", wants_tests=True, examples=(Example("go run . 4", "8"), Example("./double 21", "42")))
TOOL = {
    "go.mod": MOD,
    "main.go": """package main

import (
	"fmt"
	"os"
	"strconv"
)

func main() {
	number, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	fmt.Println(double(number))
}
""",
    "double.go": "package main\n\nfunc double(number int) int {\n\treturn number * 2\n}\n",
    "double_test.go": """package main

import "testing"

func TestDouble(t *testing.T) {
	t.Run("three", func(t *testing.T) {
		if got := double(3); got != 6 {
			t.Errorf("got %d, want 6", got)
		}
	})
}
""",
}

API_SPEC = Spec(language="go", kind="api")
API = {
    "go.mod": MOD,
    "cmd/api/main.go": """package main

import (
	"encoding/json"
	"log"
	"net/http"

	"app/internal/middleware"
	"app/internal/store"
)

func main() {
	notes := store.New()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /notes", func(w http.ResponseWriter, r *http.Request) {
		json.NewEncoder(w).Encode(notes.All())
	})
	mux.HandleFunc("GET /notes/{id}", func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no such note", http.StatusNotFound)
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:0", middleware.Logging(mux)))
}
""",
    "internal/middleware/logging.go": """package middleware

import (
	"log"
	"net/http"
)

func Logging(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		log.Println(r.Method, r.URL.Path)
		next.ServeHTTP(w, r)
	})
}
""",
    "internal/store/doc.go": "// Package store keeps notes.\npackage store\n",
    "internal/store/store.go": """package store

type Store struct {
	notes []string
}

func New() *Store {
	return &Store{}
}
""",
    "internal/store/read.go": "package store\n\nfunc (s *Store) All() []string {\n\treturn s.notes\n}\n",
}

LIBRARY = {
    "lib/go.mod": "module example.com/pairs\n\ngo 1.22\n",
    "lib/pairs.go": "package pairs\n\nfunc Swap[A, B any](a A, b B) (B, A) {\n\treturn b, a\n}\n",
    "lib/generate.go": '//go:build ignore\n\npackage main\n\nfunc main() {\n\tprintln("generated")\n}\n',
    "lib/pairs_test.go": """package pairs_test

import (
	"fmt"

	"example.com/pairs"
)

func ExampleSwap() {
	fmt.Println(pairs.Swap(1, "a"))
	// Output: a 1
}
""",
}


def planted(files, path, old, new):
    assert old in files[path]
    return files | {path: files[path].replace(old, new)}
