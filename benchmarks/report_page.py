"""The size of `report.html` for many scenes, the cost of writing it, and how quickly Chromium loads and filters it.

    python benchmarks/report_page.py OUT [--scenes 10000]

OUT is the output of a small batch, whose rows and folders are repeated.
"""

import argparse
import html
import json
import re
import resource
import shutil
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path
from typing import Any

from smart_sockets.core.reporting.batch_page import write_batch_page

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_FLAGS = ("--headless", "--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND")
_PROBE = """<script>addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const choose = (name, value) => {
    const field = document.forms[0].elements[name];
    field.value = value;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    return document.body.offsetHeight;
  };
  let answer;
  try { answer = { value: (() => { %s })() }; } catch (error) { answer = { error: String(error) }; }
  document.documentElement.textContent = `ANSWER${JSON.stringify(answer)}END`;
});</script>"""
_TIMINGS = """
  document.body.offsetHeight;
  const times = { load: performance.now() };
  const steps = [["search", "sofa"], ["search", "thigh wall"], ["search", ""], ["status", "rejected_slots"],
    ["status", ""], ["order", "name"], ["order", "seconds"]];
  for (const [name, value] of steps) {
    const started = performance.now();
    choose(name, value);
    times[`${name} = '${value}'`] = performance.now() - started;
  }
  return times;
"""


def ask_chromium(page: Path, script: str) -> Any:
    """What a function's body returns in a copy of the loaded page. It may use `all` and `choose`."""
    assert CHROMIUM is not None, "Chromium is not installed"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = shutil.copyfile(page, Path(scratch, page.name))
        with copy.open("a", encoding="utf-8") as file:
            file.write(_PROBE % script)
        command = [CHROMIUM, *_FLAGS, f"--user-data-dir={scratch}/profile", "--dump-dom", copy.as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=True)
    answer = json.loads(html.unescape(re.findall("ANSWER(.*)END", done.stdout, re.DOTALL)[0]))
    assert "error" not in answer, answer["error"]
    return answer["value"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--scenes", type=int, default=10_000)
    options = parser.parse_args()
    models = [json.loads(line) for line in (options.out / "summary.jsonl").read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        rows = []
        for number, model in zip(range(options.scenes), cycle(models)):
            rows.append(model | {"folder": f"{model['folder']}-{number}"})
            Path(scratch, rows[-1]["folder"]).symlink_to(options.out.absolute() / model["folder"])
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        started = time.perf_counter()
        page = write_batch_page(Path(scratch), rows)
        seconds = time.perf_counter() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        slots = sum(row["accepted"] + row["rejected"] for row in rows)
        print(f"{len(rows):,} scenes, {slots:,} slots: {page.stat().st_size / 2**20:.0f} MB in {seconds:.1f} s")
        print(f"peak memory {peak / 2**10:.0f} MB, of which writing added {(peak - before) / 2**10:.1f} MB")
        for step, milliseconds in ask_chromium(page, _TIMINGS).items():
            print(f"{step:28}{milliseconds:7,.0f} ms")


if __name__ == "__main__":
    main()
