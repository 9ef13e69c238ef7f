PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
SEEDS ?= 300000
TREES ?= 20000
FUZZTIME ?= 10m
SCALE ?= 1
RMW ?= fastrtps

TOOLS := $(CURDIR)/.tools/bin
# Those that are installed, or else our own.
RUFF := $(or $(shell PATH="$(TOOLS):$$PATH" command -v ruff),$(TOOLS)/ruff)
MYPY := $(or $(shell PATH="$(TOOLS):$$PATH" command -v mypy),$(TOOLS)/mypy)
# Finds Fast DDS, installs it if there is none, and runs a command on it.
DDS := .ci/with-fastdds
DIST := bt_executor-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

# Where a python3 looks under PREFIX. If none does, the module goes in a folder for PYTHONPATH.
PORTABLE_PYTHONDIR := lib/python3/dist-packages
PYTHONDIR ?= $(or $(shell for python in python3 /usr/bin/python3; do \
  $$python -c 'import site; print(*site.getsitepackages(), sep="\n")' 2>/dev/null; done | grep -m 1 "^$(PREFIX:/=)/lib"),$(PREFIX)/$(PORTABLE_PYTHONDIR))
# share/bt_executor is laid out as the checkout is, so that a user's go.mod can point at either.
SHARE = $(DESTDIR)$(PREFIX)/share/bt_executor
SOURCE := app cmd internal leaf msgs python rclgo
PACK := tar -c $(addprefix --exclude=,testdata python/tests internal/e2e internal/soak examples/go/my_robot __pycache__ '.*_cache' 'go.work*' ruff.toml)
UNPACK = tar -x --no-same-owner -C "$(SHARE)"

.PHONY: help deps build demo test soak fuzz mutate sourced test-rclgo integration docker-test stress bench bench-navigator lint install dist docs clean

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## /{printf "  make %-15s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

deps: ## Install the system packages that are missing (none with CGO_ENABLED=0)
	@$(DDS) true

build: ## Build bin/bt_executor on Fast DDS; needs no ROS
	$(DDS) go build -ldflags '-X bt_executor/internal/cli.version=$(VERSION)' -o bin/bt_executor ./cmd/bt_executor

demo: build ## Play the mission against the simulated robot
	bin/bt_executor demo

test: ## Run the tests with the race detector; skipped tests are listed at the end
	@.ci/fetch-axe || echo "npm could not fetch axe-core, so the page's accessibility will not be tested." >&2
	$(DDS) go run gotest.tools/gotestsum@v1.13.0 --format pkgname -- -race ./...
	$(DDS) go test -run '^TestVerify' ./internal/cli # those that are too slow under it

soak: ## Simulate SEEDS runs with faults (default: 300,000), and check that no goal is left behind; hold verify against brute force on TREES trees (default: 20,000)
	$(DDS) go test ./internal/soak -run TestSoak -v -count=1 -timeout 0 -seeds $(SEEDS)
	$(DDS) go test ./internal/bt -run TestAStateIsAll -v -count=1 -timeout 0 -trees $(TREES)
	$(DDS) go test ./internal/verify -run TestVerifyAgrees -v -count=1 -timeout 0 -trees $(TREES) -thorough

fuzz: ## Fuzz each reader for FUZZTIME (default: 10m); a failing input is saved under its package's testdata/fuzz
	@grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z]+' internal | sed 's|/[^/]*:func | |' | sort | while read -r package target; do \
	  echo "$$package $$target"; \
	  go test ./$$package -run - -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x || exit; \
	done

mutate: $(TOOLS)/gremlins ## Mutation-test the goal ledger, its policy and its dispatcher; fails if under 90% are killed
	GOFLAGS=-count=1 $(TOOLS)/gremlins unleash ./internal/goals -E '^(guardian|journal|ledger/ledgertest)/' --config .gremlins.yaml

sourced:
	@test -n "$$AMENT_PREFIX_PATH" || { echo "No ROS is sourced: run source /opt/ros/DISTRO/setup.bash first, or make docker-test." >&2; exit 1; }

test-rclgo: sourced ## Test the rclgo transport under both RMWs; needs a sourced ROS 2
	RMW_IMPLEMENTATION=rmw_fastrtps_cpp rclgo/with-ros go -C rclgo test -race -count=1 ./...
	RMW_IMPLEMENTATION=rmw_cyclonedds_cpp rclgo/with-ros go -C rclgo test -race -count=1 ./...

integration: sourced build ## Test both builds against the sourced ROS 2 and Nav2; RUN=Nav2 picks tests
	@for package in bt_executor rmw_fastrtps_cpp rmw_cyclonedds_cpp; do ros2 pkg prefix $$package >/dev/null 2>&1 || \
	  { echo "The ROS package $$package is not sourced: see Integration tests in docs/ros.md." >&2; exit 1; }; done
	cmake -S internal/e2e/testdata/servers -B .tools/servers -Wno-dev --log-level=WARNING && cmake --build .tools/servers
	BT_EXECUTOR="$(CURDIR)/bin/bt_executor" $(DDS) go run gotest.tools/gotestsum@v1.13.0 --format standard-verbose -- \
	  -tags integration -count=1 -parallel 2 -timeout 3h -run '^TestROS.*$(RUN)' ./internal/e2e

docker-test: ## Run test-rclgo and integration in Docker, on the release in ROS_DISTRO (default: humble)
	docker compose -f docker/compose.yaml run --build --rm test

stress: ## On real DDS: 10,000 preemptions, 1,000 kills, partitions, packet loss and dying servers (30 minutes)
	@.ci/need iproute2 nftables
	BT_STRESS=1 $(DDS) go test -count=1 -timeout 2h -v -run 'Kills|Preemptions|Partition|PacketLoss|Server' -skip TestROS ./internal/e2e

bench: ## Measure ticks, loading, reaction time, CPU and memory; needs no ROS, and an idle machine (10 minutes)
	$(DDS) go test -run - -bench 'Tick|Load' ./internal/bt
	go test -run - -bench Verify ./internal/verify
	$(DDS) go test -run - -bench Crowd -benchtime 1x ./internal/executor
	$(DDS) go test -run - -bench WhileBuilding -benchtime 20x ./internal/executor
	go test -run - -bench RoundTrip -benchtime 1000x ./internal/rosactions/process
	$(DDS) go test -run - -bench HaltingTick -benchtime 50x ./internal/e2e
	$(DDS) go test -run - -bench Reaction -benchtime 1000x ./internal/e2e
	$(DDS) go test -run - -bench Driving -benchtime 20x ./internal/e2e

bench-navigator: sourced build ## Measure the navigator beside Nav2's (12 minutes); SCALE=0.1 shortens it, RMW=cyclonedds and RUN=Kill pick
	BT_EXECUTOR="$(CURDIR)/bin/bt_executor" $(DDS) go test -tags integration -v -timeout 3h -run - \
	  -bench 'ROSNavigator/$(RMW)/$(RUN)' -benchtime 1x ./internal/e2e -scale $(SCALE)

lint: $(TOOLS)/golangci-lint $(RUFF) $(MYPY) ## Run golangci-lint (with go vet), ruff and mypy
	$(DDS) $(TOOLS)/golangci-lint run ./...
	cd examples/go && GOWORK=off ../../$(DDS) $(TOOLS)/golangci-lint run ./...
	@! gofmt -l rclgo | grep .
	CGO_ENABLED=0 go build -o /dev/null ./cmd/bt_executor
	$(RUFF) check .
	$(MYPY) --strict --ignore-missing-imports --no-namespace-packages launch internal/e2e/testdata
	$(MYPY) --strict --python-version 3.10 python/bt_leaves python/bootstrap.py examples/python

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

$(TOOLS)/gremlins:
	GOBIN=$(TOOLS) go install github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0

$(TOOLS)/ruff $(TOOLS)/mypy:
	@.ci/need python3-venv
	python3 -m venv .tools && $(TOOLS)/pip install -q $(@F)

install: build ## Install the binary, bt_leaves, the manual, the examples and the Go source under PREFIX
	install -D bin/bt_executor "$(DESTDIR)$(PREFIX)/bin/bt_executor"
	install -D -m 644 -t "$(DESTDIR)$(PYTHONDIR)/bt_leaves" python/bt_leaves/*.py python/bt_leaves/py.typed
	install -D -m 644 -t "$(SHARE)" CHANGELOG.md LICENSE README.md CMakeLists.txt package.xml go.mod go.sum
	install -D -t "$(SHARE)/.ci" .ci/need $(DDS)
	cd "$(SHARE)" && rm -rf $(SOURCE) # an earlier release's files would not compile beside these
	$(PACK) --exclude='*_test.go' $(SOURCE) config docs launch | $(UNPACK)
	$(PACK) examples | $(UNPACK)

dist: ## Pack the same files as a tar.gz in dist/
	$(MAKE) install DESTDIR= PREFIX=dist/$(DIST) PYTHONDIR=dist/$(DIST)/$(PORTABLE_PYTHONDIR)
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)
	rm -r dist/$(DIST)

docs: build ## Regenerate docs/nodes.md from the node declarations
	AMENT_PREFIX_PATH= bin/bt_executor nodes --markdown > docs/nodes.md

clean: ## Remove what the other targets made
	rm -rf bin dist .tools
