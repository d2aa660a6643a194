package main

import (
	"net/http/httptest"
	"strings"
	"testing"
)

func TestKilns(t *testing.T) {
	kilns, lastID = []Kiln{}, 0
	steps := []struct {
		method, path, body string
		status             int
		contains           string
	}{
		{"POST", "/kilns", `{"label": "Raku", "shelves": 2}`, 201, `"id":1`},
		{"POST", "/kilns", `{"shelves": 2}`, 400, "error"},
		{"GET", "/kilns/1", "", 200, "Raku"},
		{"DELETE", "/kilns/1", "", 204, ""},
		{"GET", "/kilns/1", "", 404, "error"},
	}
	for _, step := range steps {
		got := httptest.NewRecorder()
		routes().ServeHTTP(got, httptest.NewRequest(step.method, step.path, strings.NewReader(step.body)))
		if got.Code != step.status || !strings.Contains(got.Body.String(), step.contains) {
			t.Errorf("%v: got %d %s", step, got.Code, got.Body)
		}
	}
}
