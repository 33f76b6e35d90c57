"""A stand-in for a Kimodo install, with our own preview in place of its network. It is not Kimodo.

It is laid out as Kimodo is: a `kimodo_gen` that calls the `load_model` of a package `kimodo`. Each load, and each clip
that it has made, adds a line to `calls.txt` there.
"""

import sys
from pathlib import Path

_PACKAGE = """
from pathlib import Path

def note(*words):
    with (Path(__file__).parents[1] / "calls.txt").open("a") as calls:
        print(*words, file=calls)

def load_model(name):
    note("load", name)
    return preview

def preview(clip, file):
    import smart_sockets

    smart_sockets.preview_clip(clip, file)
"""
_PROGRAM = """
import argparse, json, os
from pathlib import Path
from kimodo import load_model, note

parser = argparse.ArgumentParser()
for name in ("input_folder", "model", "output"):
    parser.add_argument("--" + name, required=True)
options = parser.parse_args()
model = load_model(options.model)
clip = next(folder for folder in Path(options.output).parents if (folder / "meta.json").exists())
meta = json.loads(Path(options.input_folder, "meta.json").read_text())
count = meta["num_samples"]
files = [f"{options.output}/motion_{number:02d}.npz" for number in range(count)]
files = files if count > 1 else [f"{options.output}.npz"]
"""
_PREVIEWS = "for file in files: model(clip, file)"


def write_install(folder: Path, last_lines: str = "", in_place_of_previews: str = _PREVIEWS) -> Path:
    """It returns the program. The other arguments are Python, with `clip`, `meta`, `files` and `options`."""
    (folder / "kimodo").mkdir(parents=True, exist_ok=True)
    (folder / "kimodo" / "__init__.py").write_text(_PACKAGE)
    program = folder / "kimodo_gen"
    made = 'note("made", f"{clip.parent.name}/{clip.name}", os.environ.get("CUDA_VISIBLE_DEVICES", "-"))'
    program.write_text(f"#!{sys.executable}{_PROGRAM}{in_place_of_previews}\n{last_lines}\n{made}\n")
    program.chmod(0o755)
    return program


def calls_to(program: Path, kind: str) -> list[list[str]]:
    """The words of each call of a kind, which is `load` or `made`."""
    path = program.with_name("calls.txt")
    calls = (line.split() for line in (path.read_text().splitlines() if path.exists() else ()))
    return [words[1:] for words in calls if words[0] == kind]
