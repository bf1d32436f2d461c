# Flags for `make run`, such as ARGS='--addr 127.0.0.1:9000'.
ARGS ?=
# What `make test` passes to `go test -race`.
TESTS ?= ./...
# How long `make soak` runs.
SOAK ?= 10m

PREFIX ?= /usr/local
DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: install dist build run test lint generate bench soak campaign

build:
	CGO_ENABLED=0 go build -trimpath -o signoff ./cmd/web

run: build
	@exec scripts/run.sh ./signoff $(ARGS)

install:
	@scripts/package.sh install "$(PREFIX)"

dist:
	@scripts/package.sh dist "$(DIST)" $(PLATFORMS)

test:
	@exec scripts/test.sh $(TESTS)

lint:
	@exec scripts/lint.sh

generate:
	go tool templ fmt .
	go tool templ generate

bench:
	@scripts/peers.sh
	@exec scripts/bench.sh go run ./bench/table

soak:
	@exec scripts/bench.sh go test -run '^$$' -bench '^BenchmarkSoak$$' -benchtime $(SOAK) -timeout 0 ./bench/

campaign:
	SIGNOFF_KILLS=1100 go test -count 1 -timeout 1h -v -run '^TestKillCampaign$$' ./e2e/
	SIGNOFF_KILLS=200 go test -count 1 -timeout 1h -v -run '^TestKillCampaignOnThreeNodes$$' ./e2e/
