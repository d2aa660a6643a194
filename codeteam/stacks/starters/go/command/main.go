package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
)

var errUsage = errors.New("usage: kiln heat FROM TO | kiln cone NUMBER")

var cones = map[string]int{"04": 1063, "6": 1222, "10": 1285}

func heatingHours(from, to string) (float64, error) {
	start, err := strconv.Atoi(from)
	if err != nil {
		return 0, fmt.Errorf("not a temperature: %s", from)
	}
	end, err := strconv.Atoi(to)
	if err != nil || end < start {
		return 0, fmt.Errorf("not a temperature above %d: %s", start, to)
	}
	return float64(end-start) / 150, nil
}

func run(args []string, out io.Writer) error {
	switch {
	case len(args) == 3 && args[0] == "heat":
		hours, err := heatingHours(args[1], args[2])
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%.1f hours\n", hours)
	case len(args) == 2 && args[0] == "cone":
		degrees, found := cones[args[1]]
		if !found {
			return fmt.Errorf("unknown cone: %s", args[1])
		}
		fmt.Fprintln(out, degrees)
	default:
		return errUsage
	}
	return nil
}

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
