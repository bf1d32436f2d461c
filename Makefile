# Flags for `make run`, such as ARGS='--addr 127.0.0.1:9000'.
ARGS ?=
# What `make test` passes to `go test -race`.
TESTS ?= ./...

.PHONY: build run test lint generate bench campaign

build:
	CGO_ENABLED=0 go build -o signoff ./cmd/web

run: build
	@exec scripts/run.sh ./signoff $(ARGS)

test:
	@exec scripts/test.sh $(TESTS)

lint:
	@exec scripts/lint.sh

generate:
	go tool templ fmt .
	go tool templ generate

bench:
	go test -run '^$$' -bench . ./bench/

campaign:
	SIGNOFF_KILLS=1100 go test -count 1 -timeout 1h -v -run '^TestKillCampaign$$' ./e2e/
