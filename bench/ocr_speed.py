"""Times a page through the server, beside RapidOCR in this process. Both use every core that this process may."""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from rapidocr_paddle import RapidOCR
from server import ROOT, Server

import ocr_pages as pages

# At these sizes, both give the detector the same pixels.
PAGES = {"A4 at 150 dpi": (1240, 1754, 26), "Receipt": (768, 1024, 30)}
WARM_UP_SECONDS = 10
MOST_WRONG = 0.02


def timed(read: Callable[[bytes], list[str]], file: bytes, lines: list[str]) -> float:
    time.sleep(0.3)  # The other engine's threads stop spinning.
    start = time.perf_counter()
    found = read(file)
    elapsed = time.perf_counter() - start
    if pages.wrong(found, lines) > MOST_WRONG:
        print(f"{read.__name__} misread {pages.wrong(found, lines):.1%} of the page.", file=sys.stderr)
        if read.__name__ == "paddock":
            sys.exit(1)
    return elapsed


def outside_models(files: list[Path]) -> list[float]:
    """Seconds for each page, from a JVM with the flags and the jar that a trace of the launcher shows."""
    launcher = ["bash", "-x", str(ROOT / "paddock"), "--help"]
    trace = subprocess.run(launcher, capture_output=True, text=True, check=True, env=os.environ | {"PS4": "+ "}).stderr
    words = shlex.split(next(line for line in trace.splitlines() if line.startswith("+ exec ")))[2:-1]
    command = ["-cp" if word == "-jar" else word for word in words] + [str(ROOT / "bench/OcrSteps.java")]
    paths = [str(path) for path in (*pages.MODELS.values(), pages.DICTIONARY, *files)]
    return [float(line) for line in subprocess.check_output(command + paths, text=True).split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--pages", nargs="+", choices=PAGES, default=list(PAGES))
    arguments = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    peer = RapidOCR(cpu_math_library_num_threads=cores)

    def rapidocr(file: bytes) -> list[str]:
        return [line[1] for line in peer(file)[0]]

    def paddock(file: bytes) -> list[str]:
        return pages.read(server, file)

    with tempfile.TemporaryDirectory() as folder:
        files: list[Path] = []
        rows = []
        with Server(Path(folder)) as server:
            pages.install(server)
            for name in arguments.pages:
                picture, lines = pages.page(*PAGES[name])
                file = pages.save(picture, "JPEG", quality=90)
                files.append(Path(folder, f"{len(files)}.jpg"))
                files[-1].write_bytes(file)
                rapidocr(file)
                warm = time.monotonic() + WARM_UP_SECONDS
                while time.monotonic() < warm:
                    paddock(file)
                turns = [[timed(read, file, lines) for read in (paddock, rapidocr)] for _ in range(arguments.rounds)]
                rows.append((name, len(lines), *map(statistics.median, zip(*turns, strict=True))))
        outside = outside_models(files)

    print(f"| Page, on {cores} cores | Lines | Paddock | RapidOCR | Ratio | Outside the models |")
    print("| --- | --- | --- | --- | --- | --- |")
    for (name, count, ours, theirs), steps in zip(rows, outside, strict=True):
        times = f"{ours * 1000:.0f} ms | {theirs * 1000:.0f} ms | {ours / theirs:.2f}"
        print(f"| {name} | {count} | {times} | {steps * 1000:.0f} ms, {steps / ours:.0%} |")


if __name__ == "__main__":
    main()
