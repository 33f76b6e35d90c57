"""Build the Blender extension: one zip a platform and Python version, with its wheels inside.

Blender itself is not needed. Wheels are kept in build/wheels, so a second build downloads nothing.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = (
    "core/reporting/page.*",
    "__init__.py",
    "LICENSE",
    "core/**/*.py",
    "core/**/*.json",
    "addon/**/*.py",
    "operators/*.py",
    "panels/*.py",
    "sample_scenes/*.blend",
)
# Blender's name for each platform, and the wheel tags that its official builds can load.
PLATFORMS = {
    "linux-x64": ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 29))],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_12_0_arm64"],
}
# Blender brings its own NumPy, so every wheel must accept that of the oldest Blender with each Python.
OLDEST_NUMPY = {"3.11": "1.24.3", "3.12": "1.26.4", "3.13": "2.2.4", "3.14": "2.3.4"}
FIRST_BLENDER_WITHOUT = {"3.11": "5.1.0"}
_FOLLOWS_NUMPY = ("numpy", "scipy")


def requirements(python: str) -> list[str]:
    """The package's dependencies at their pinned versions, but SciPy at the newest that the old NumPy allows."""
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = dict(line.split("==", 1) for line in (ROOT / "constraints.txt").read_text().splitlines() if "==" in line)
    names = [requirement.split(">=")[0] for requirement in wanted]
    pinned = [f"{name}=={pins[name]}" for name in names if name not in _FOLLOWS_NUMPY]
    return [*wanted, *pinned, f"numpy=={OLDEST_NUMPY[python]}"]


def wheels_for(platform: str, python: str) -> list[Path]:
    folder = ROOT / "build" / "wheels" / f"{platform}-{python}"
    stamp = folder / "requirements.txt"
    wanted = "\n".join(requirements(python))
    if not stamp.is_file() or stamp.read_text() != wanted:
        shutil.rmtree(folder, ignore_errors=True)
        command = [
            sys.executable,
            "-m",
            "pip",
            "download",
            "--quiet",
            "--disable-pip-version-check",
            "--dest",
            str(folder),
        ]
        command += [
            "--only-binary=:all:",
            "--python-version",
            python,
            *(f"--platform={tag}" for tag in PLATFORMS[platform]),
        ]
        if subprocess.run([*command, *requirements(python)], check=False).returncode:
            sys.exit(f"error: the wheels for {platform} and Python {python} could not be downloaded")
        stamp.write_text(wanted)
    return sorted(wheel for wheel in folder.glob("*.whl") if not wheel.name.startswith("numpy-"))


def build(platform: str, python: str, out: Path) -> Path:
    manifest = (ROOT / "blender_manifest.toml").read_text()
    wheels = wheels_for(platform, python)
    added = {"platforms": [platform], "wheels": [f"./wheels/{wheel.name}" for wheel in wheels]}
    limit = {"blender_version_max": FIRST_BLENDER_WITHOUT[python]} if python in FIRST_BLENDER_WITHOUT else {}
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in (added | limit).items())
    version = tomllib.loads(manifest)["version"]
    path = out / f"smart_sockets-{version}-{platform}-cp{python.replace('.', '')}.zip"
    out.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("blender_manifest.toml", manifest.replace("[permissions]", f"{lines}\n[permissions]"))
        for file in sorted(file for pattern in SHIPPED for file in ROOT.glob(pattern)):
            archive.write(file, file.relative_to(ROOT).as_posix())
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    return draft.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platforms", nargs="+", choices=PLATFORMS, default=list(PLATFORMS))
    parser.add_argument("--pythons", nargs="+", choices=OLDEST_NUMPY, default=["3.11", "3.13"])
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    arguments = parser.parse_args()
    for platform in arguments.platforms:
        for python in arguments.pythons:
            print(build(platform, python, arguments.out))


if __name__ == "__main__":
    main()
