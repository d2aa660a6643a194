.PHONY: build run test clean

build:
	go build -o bin/server .

run:
	go run .

test:
	go test ./...

clean:
	rm -rf bin
