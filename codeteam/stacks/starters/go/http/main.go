package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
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

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(body)
}

func fail(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]string{"error": message})
}

func readKiln(r *http.Request) (kiln Kiln, err error) {
	if json.NewDecoder(r.Body).Decode(&kiln) != nil {
		return kiln, errors.New("the body must be a kiln in JSON")
	}
	if strings.TrimSpace(kiln.Label) == "" || kiln.Shelves < 1 {
		return kiln, errors.New("label is required, and shelves must be at least 1")
	}
	return kiln, nil
}

func indexOf(id string) int {
	return slices.IndexFunc(kilns, func(kiln Kiln) bool { return strconv.Itoa(kiln.ID) == id })
}

func listKilns(w http.ResponseWriter, r *http.Request) {
	mu.Lock()
	defer mu.Unlock()
	reply(w, 200, kilns)
}

func createKiln(w http.ResponseWriter, r *http.Request) {
	kiln, err := readKiln(r)
	if err != nil {
		fail(w, 400, err.Error())
		return
	}
	mu.Lock()
	defer mu.Unlock()
	lastID++
	kiln.ID = lastID
	kilns = append(kilns, kiln)
	reply(w, 201, kiln)
}

func getKiln(w http.ResponseWriter, r *http.Request) {
	mu.Lock()
	defer mu.Unlock()
	if i := indexOf(r.PathValue("id")); i < 0 {
		fail(w, 404, "kiln not found")
	} else {
		reply(w, 200, kilns[i])
	}
}

func updateKiln(w http.ResponseWriter, r *http.Request) {
	kiln, err := readKiln(r)
	mu.Lock()
	defer mu.Unlock()
	if i := indexOf(r.PathValue("id")); i < 0 {
		fail(w, 404, "kiln not found")
	} else if err != nil {
		fail(w, 400, err.Error())
	} else {
		kiln.ID = kilns[i].ID
		kilns[i] = kiln
		reply(w, 200, kiln)
	}
}

func deleteKiln(w http.ResponseWriter, r *http.Request) {
	mu.Lock()
	defer mu.Unlock()
	if i := indexOf(r.PathValue("id")); i < 0 {
		fail(w, 404, "kiln not found")
	} else {
		kilns = slices.Delete(kilns, i, i+1)
		w.WriteHeader(204)
	}
}

func routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /kilns", listKilns)
	mux.HandleFunc("POST /kilns", createKiln)
	mux.HandleFunc("GET /kilns/{id}", getKiln)
	mux.HandleFunc("PUT /kilns/{id}", updateKiln)
	mux.HandleFunc("DELETE /kilns/{id}", deleteKiln)
	return mux
}

func main() {
	address := "127.0.0.1:" + cmp.Or(os.Getenv("PORT"), "8080")
	log.Println("Listening on http://" + address)
	log.Fatal(http.ListenAndServe(address, routes()))
}
