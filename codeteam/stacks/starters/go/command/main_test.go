package main

import (
	"io"
	"strings"
	"testing"
)

func TestHeat(t *testing.T) {
	var out strings.Builder
	err := run([]string{"heat", "20", "320"}, &out)
	if err != nil || out.String() != "2.0 hours\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestUnknownCone(t *testing.T) {
	if run([]string{"cone", "99"}, io.Discard) == nil {
		t.Error("expected an error")
	}
}
