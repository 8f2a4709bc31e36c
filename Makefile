# With ROS sourced, the environment uses it. Without, it gets Jazzy's Python wheels, and the ROS
# tests get a second one with Kilted's.
ifdef ROS_DISTRO
VENV := .venv-$(ROS_DISTRO)
VENV_OPTIONS := --system-site-packages
# The system's SciPy and ROS's messages are built for the system's NumPy, so pip must keep it.
PINS = numpy==$(shell $(PYTHON) -c 'import numpy; print(numpy.__version__)')
else
VENV := .venv
ROS := ros
KILTED := .venv-wheels-kilted
endif

PYTHON ?= python3
BIN := $(VENV)/bin
comma := ,
extras = $(subst $() ,$(comma),$(strip $(ROS) $(1)))
install = $(BIN)/python -m pip install --quiet --disable-pip-version-check $(PINS) \
	--editable '.$(if $(call extras,$(1)),[$(call extras,$(1))])' && touch $@

# The demos and the tests keep to a private network, whatever domain the shell is in.
unexport ROS_DOMAIN_ID _ROS_WHEELS_BOOTSTRAP_COMPLETE
# The tests start hundreds of processes, and without bytecode each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo fleet-demo gazebo-demo sites-demo patrol-demo gazebo quick test test-without-ros test-ros lint benchmark measure system-tools clean

demo: $(VENV)/.run
	$(BIN)/pooling-swarm run paper

# One detector of the eight always says blocked. So that answers come within a minute, the robots
# hurry, and are told that the other detectors are good.
fleet-demo: $(VENV)/.run
	$(BIN)/pooling-swarm run warehouse --lying-fraction 1/8 --patrol-speed 5 \
		--detector-error 0.25 --web

gazebo-demo: gazebo
	$(BIN)/pooling-swarm run collective_perception --world gazebo

sites-demo: gazebo
	$(BIN)/pooling-swarm run sites --world gazebo

patrol-demo: gazebo system-tools
	$(BIN)/pooling-swarm run doorways

gazebo: $(VENV)/.run
	$(BIN)/pooling-swarm install-gazebo

ROS_FREE_TESTS := $(BIN)/python -m pytest --ignore test/ros --numprocesses auto --dist worksteal

quick: lint
	$(ROS_FREE_TESTS) -m 'not slow'

# The ROS tests often wait, so four run at a time, the longest first. Each has a private network.
ROS_TESTS := -m pytest test/ros --numprocesses 4 --dist load --maxschedchunk 1

test: system-tools lint
	$(MAKE) --jobs 2 test-without-ros test-ros

# These take what the ROS tests leave of the cores, as live nodes keep real time.
test-without-ros: $(VENV)/.test
	nice $(ROS_FREE_TESTS)

# Where Gazebo cannot be installed its tests skip, and in CI they fail.
test-ros: $(VENV)/.test $(KILTED:%=%/.pinned)
	-$(BIN)/pooling-swarm install-gazebo
	for each in $(VENV) $(KILTED); do $$each/bin/python $(ROS_TESTS) || exit; done

# With the same Numba, the compile cache is shared.
%/.pinned: $(VENV)/.test
	$(MAKE) VENV=$* ROS=kilted $*/.pytest \
		PINS="$$($(BIN)/python -m pip freeze | grep -E '^(llvmlite|numba|numpy)==' | xargs)"
	touch $@

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# `benchmark` has the speed beside peers and the last release. `measure` has the docs' other figures.
benchmark: BENCHMARKS := studies network commands engine live
benchmark: SYSTEM_TOOLS += python3-graph-tool
measure: BENCHMARKS := crowd detectors faults hops page places problems radio replay rules sites situations worlds
measure: SYSTEM_TOOLS += dataset-fashion-mnist
measure: gazebo
benchmark measure: $(VENV)/.benchmark system-tools
	status=0; for each in $(BENCHMARKS); do \
		$(BIN)/python benchmarks/$$each.py || status=1; done; exit $$status

# The test on real DDS needs ip and nft, cameras and lidars need Mesa, and the page's tests need
# Chromium. Debian packs venv apart from Python. Only root can install them.
system-tools:
	@if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && \
		! dpkg -s $(SYSTEM_TOOLS) >/dev/null 2>&1; then \
		apt-get update -qq && apt-get install -qq -y $(SYSTEM_TOOLS) >/dev/null; fi
SYSTEM_TOOLS := python3-venv chromium iproute2 nftables libegl1 libegl-mesa0 libgl1-mesa-dri

$(BIN)/python:
	$(PYTHON) -m venv $(VENV_OPTIONS) $(VENV)

$(VENV)/.run: setup.py | $(BIN)/python
	$(call install,)

$(VENV)/.test: setup.py | $(BIN)/python
	$(call install,cluster test notebook dev)

$(VENV)/.pytest: setup.py | $(BIN)/python
	$(call install,test)

$(VENV)/.benchmark: setup.py | $(BIN)/python
	$(call install,test benchmark)

clean:
	rm -rf .venv .venv-* build *.egg-info
