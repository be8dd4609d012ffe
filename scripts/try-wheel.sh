#!/bin/sh
# Builds the wheel, installs it away from the checkout, and uses its lessons, data and font.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
.venv/bin/python -m build --outdir "$folder" . >"$folder/build.log" 2>&1 || { cat "$folder/build.log"; exit 1; }
.venv/bin/python -m venv "$folder/env"
cd "$folder"
env/bin/pip install --quiet ./*.whl
env/bin/nnsim lessons
env/bin/nnsim train penguins --epochs 20
env/bin/nnsim render spirals -o window.png
env/bin/python -c 'from importlib.resources import files; assert (files("nnsim_resources") / "fonts/Inter-Regular.otf").is_file()'
env/bin/python -c 'from importlib.metadata import metadata; facts = metadata("nnsim"); assert "CC-BY-SA-3.0" in facts["License-Expression"] and "resources/fonts/OFL.txt" in facts.get_all("License-File")'
test -s window.png
echo "The wheel works."
