package main

import (
	"slices"
	"sync"
)

type Kiln struct {
	ID      int    `json:"id"`
	Label   string `json:"label"`
	Shelves int    `json:"shelves"`
}

var (
	mu     sync.Mutex
	kilns  = []Kiln{}
	lastID int
)

func indexOf(id int) int {
	return slices.IndexFunc(kilns, func(kiln Kiln) bool { return kiln.ID == id })
}

func addKiln(kiln Kiln) Kiln {
	mu.Lock()
	defer mu.Unlock()
	lastID++
	kiln.ID = lastID
	kilns = append(kilns, kiln)
	return kiln
}

func allKilns() []Kiln {
	mu.Lock()
	defer mu.Unlock()
	return append([]Kiln{}, kilns...)
}

func findKiln(id int) (Kiln, bool) {
	mu.Lock()
	defer mu.Unlock()
	if i := indexOf(id); i >= 0 {
		return kilns[i], true
	}
	return Kiln{}, false
}

func changeKiln(id int, label string, shelves int) (Kiln, bool) {
	mu.Lock()
	defer mu.Unlock()
	if i := indexOf(id); i >= 0 {
		kilns[i].Label, kilns[i].Shelves = label, shelves
		return kilns[i], true
	}
	return Kiln{}, false
}

func removeKiln(id int) bool {
	mu.Lock()
	defer mu.Unlock()
	i := indexOf(id)
	if i >= 0 {
		kilns = slices.Delete(kilns, i, i+1)
	}
	return i >= 0
}
