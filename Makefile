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

.PHONY: install demo test lint weights ours first-order arms
install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(call apt,ca-certificates python3-venv $(BLENDER_LIBRARIES))
	python3 -m venv .uv
	.uv/bin/pip install --quiet --constraint constraints.txt uv
	$(UV) venv --quiet --allow-existing --python 3.11 .venv
	$(UV) pip install --python $(PYTHON) --constraint constraints.txt --editable '.[blender,baselines,cluster,container,dev]'
	$(UV) pip install --python $(PYTHON) --constraint constraints.txt --no-deps kubric-nightly
	touch $@

demo: install
	$(PYTHON) -m generators --materials paired --quality draft --scenes 1 --seed 9 --size 192 --frames 8 --out demo
	$(PYTHON) -m generators.preview demo --overwrite
	$(PYTHON) -m benchmark.score --model ours

test: install
	$(call apt,libatomic1)
	$(if $(shell command -v chromium chromium-browser),,$(call apt,chromium))
	$(if $(shell command -v npm),,$(call apt,npm))
	$(PYTHON) -m pytest --numprocesses 2 --dist loadfile

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

# Each target below rebuilds shipped weights, data included. Run it again to resume.
weights: ours first-order arms

KUBRIC := runs/kubric/train
PAINTED := --data layers=10 --data matte-layers=3 --data shapes=0.5 --data gratings=0.4
MIX := --data layers=5 --data spinning-layers=4 --data panes=3 --data matte-layers=3.5 --data shapes=0.4 \
	--data gratings=0.3 --data $(KUBRIC)/non-diffuse=0.6 --data $(KUBRIC)/diffuse=0.4
RENDER := $(PYTHON) -m generators --materials all --preset training --scenes 80 --out $(KUBRIC)

ours: install
	$(RENDER)
	$(PYTHON) -m model.train --out runs/ours-painted --steps 1500 $(PAINTED)
	$(PYTHON) -m model.train --out runs/ours --steps 4400 --start runs/ours-painted/weights.safetensors --seed 1 $(MIX)
	$(PYTHON) -m model.train --out runs/ours-edges --steps 2600 --start runs/ours/weights.safetensors --seed 2 $(MIX) \
		--data snowy-layers=4 --data travel=2.5 --data screens=3.5 --data sticks=3.5 \
		--cue-conflict 1 --no-curriculum --crop 112 --learning-rate 1.2e-3
	$(PYTHON) -m model.train --out runs/ours-sticks --steps 600 --start runs/ours-edges/weights.safetensors --seed 3 $(MIX) \
		--data snowy-layers=3 --data travel=0.7 --data screens=2 --data sticks=2 --data idle-sticks=4 \
		--cue-conflict 1 --no-curriculum --crop 112 --learning-rate 5e-4
	$(PYTHON) -m model.ship runs/ours-sticks ours

first-order: install
	$(RENDER)
	$(PYTHON) -m model.train --out runs/first-order --network first-order --steps 1200 $(MIX)
	$(PYTHON) -m model.ship runs/first-order first-order

arms: install
	$(PYTHON) -m benchmark.materials
	for arm in dual-diffuse dual-non-diffuse first-order-diffuse first-order-non-diffuse; do \
		$(PYTHON) -m model.ship runs/materials/$$arm-seed0 $$arm || exit; done
