# `make demo` and `make test` first install whatever is missing, into .venv.
PYTHON := .venv/bin/python
UV := .uv/bin/uv
BLENDER_LIBRARIES := libgl1 libglib2.0-0 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

# Installs those of the Debian packages $(1) that are missing. Other systems bring their own.
define apt
@if command -v apt-get >/dev/null && [ "$$(dpkg -s $(1) 2>/dev/null | grep -c 'ok installed')" != $(words $(1)) ]; then \
	$(SUDO) apt-get update -qq && \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $(1); fi
endef

.PHONY: install demo test lint weights ours piles ours-v1mt ours-fine ours-gate first-order arms
install: .venv/installed

# All that the demo needs: the package, on the Python of .python-version, and the renderer.
.venv/base: pyproject.toml constraints.txt generators/scenes/worker/requirements.txt
	$(call apt,ca-certificates python3-venv $(BLENDER_LIBRARIES))
	python3 -m venv .uv
	.uv/bin/pip install --quiet --constraint constraints.txt uv
	$(UV) venv --quiet --allow-existing .venv
	$(UV) pip install --python $(PYTHON) --constraint constraints.txt --editable .
	$(PYTHON) -m generators.install
	touch $@

.venv/installed: .venv/base
	$(UV) pip install --python $(PYTHON) --constraint constraints.txt --editable '.[baselines,cluster,container,dev]'
	$(UV) pip install --python $(PYTHON) --constraint constraints.txt --no-deps ptlflow
	touch $@

demo: .venv/base
	$(PYTHON) -m generators --materials paired --quality draft --scenes 1 --seed 9 --size 192 --frames 8 --out demo
	$(PYTHON) -m generators.preview demo --overwrite
	$(PYTHON) -m benchmark.score --model ours

test: install
	$(call apt,libatomic1)
	$(if $(shell command -v chromium chromium-browser),,$(call apt,chromium))
	$(if $(shell command -v npm),,$(call apt,npm))
	$(PYTHON) -m benchmark.fetch || echo "The tests that need the human data will be skipped."
	$(PYTHON) -m pytest --numprocesses 2 --dist loadfile

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

# Each target below rebuilds shipped weights, data included. Run it again to resume.
weights: ours first-order arms

PILES := runs/kubric/piles
# Processes that make batches. A GPU needs several.
WORKERS := 0
TRAIN := $(PYTHON) -m model.train --workers $(WORKERS)
# The length of each stage of ours, in per cent of the recipe's.
LENGTH := 100
steps = --steps $(shell expr $(1) \* $(LENGTH) / 100)

ours: ours-gate
	$(PYTHON) -m model.ship runs/ours ours
	$(PYTHON) -m benchmark.fit

piles: install
	$(PYTHON) -m generators --materials non-diffuse --quality draft --size 192 --frames 20 --scenes 80 --out $(PILES)

# The first two stages need nothing of each other, so `make -j2` runs them side by side.
ours-v1mt: piles
	$(TRAIN) --out runs/ours-v1mt $(call steps,12000) --data glassware=10 --data sheets=3.5 --data matte-layers=4 \
		--data shapes=0.5 --data gratings=0.4 --data apertures=1 --data $(PILES)=2.5

ours-fine: piles
	$(TRAIN) --out runs/ours-fine --network fine $(call steps,8500) --batch 6 --learning-rate 4e-3 --no-curriculum \
		--data filmed-clutter=10 --data apertures=0.7 --data shapes=0.3 --data $(PILES)=2.5

ours-gate: ours-v1mt ours-fine
	$(TRAIN) --out runs/ours --start runs/ours-v1mt/weights.safetensors --start runs/ours-fine/weights.safetensors \
		--freeze fine $(call steps,2000) --crop 224 --no-curriculum --learning-rate 1.2e-3 --cue-conflict 0 --seed 1 \
		--data glassware=8 --data sheets=5 --data matte-layers=3.5 --data filmed-clutter=9 --data apertures=3 \
		--data shapes=0.3 --data $(PILES)=4

TUMBLERS := runs/kubric/train

first-order: install
	$(PYTHON) -m generators --materials all --preset training --scenes 80 --out $(TUMBLERS)
	$(TRAIN) --out runs/first-order --network first-order --steps 1200 --data layers=5 --data spinning-layers=4 \
		--data panes=3 --data matte-layers=3.5 --data shapes=0.4 --data gratings=0.3 \
		--data $(TUMBLERS)/non-diffuse=0.6 --data $(TUMBLERS)/diffuse=0.4
	$(PYTHON) -m model.ship runs/first-order first-order

ARMS := dual-diffuse dual-non-diffuse first-order-diffuse first-order-non-diffuse

arms: install
	$(PYTHON) -m benchmark.materials --scenes 80 --quality sketch --seeds 1 $(ARMS:%=--arm %) --out runs/arms --data runs/kubric/arms
	for arm in $(ARMS); do $(PYTHON) -m model.ship runs/arms/$$arm-seed0 $$arm || exit; done
