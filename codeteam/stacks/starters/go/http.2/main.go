package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"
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

func idIn(r *http.Request) int {
	id, _ := strconv.Atoi(r.PathValue("id"))
	return id
}

func listKilns(w http.ResponseWriter, r *http.Request) {
	reply(w, 200, allKilns())
}

func createKiln(w http.ResponseWriter, r *http.Request) {
	if kiln, err := readKiln(r); err != nil {
		fail(w, 400, err.Error())
	} else {
		reply(w, 201, addKiln(kiln))
	}
}

func getKiln(w http.ResponseWriter, r *http.Request) {
	if kiln, found := findKiln(idIn(r)); found {
		reply(w, 200, kiln)
	} else {
		fail(w, 404, "kiln not found")
	}
}

func updateKiln(w http.ResponseWriter, r *http.Request) {
	if given, err := readKiln(r); err != nil {
		fail(w, 400, err.Error())
	} else if kiln, found := changeKiln(idIn(r), given.Label, given.Shelves); found {
		reply(w, 200, kiln)
	} else {
		fail(w, 404, "kiln not found")
	}
}

func deleteKiln(w http.ResponseWriter, r *http.Request) {
	if removeKiln(idIn(r)) {
		w.WriteHeader(204)
	} else {
		fail(w, 404, "kiln not found")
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
