"""Times Paddock and Paddle Inference on any conformance cases, with small pictures enlarged to a realistic size."""

import argparse
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import casefile
import numpy as np
from numpy.typing import NDArray

import engines
import workspace
from worker import Load, Setting, Worker, WorkerError

Inputs = dict[str, NDArray[Any]]
PADDLE_SETTINGS = {"old executor": engines.OLD_EXECUTOR, "new executor": engines.NEW_EXECUTOR}
LAST_RESORT: dict[str, Any] = {"disable_onednn": []}
WARM_UP_MS, TURN_MS = 3000, 100
LINE_WIDTH, SHORT_SIDE = 320, 384
# Seeded weights amplify rounding. The conformance checks hold the recorded sizes to their own tolerances.
TOLERANCE = 0.02


def enlarged(array: NDArray[Any]) -> NDArray[Any]:
    """Tiles a line of text to 320 pixels, and any other small picture to a short side of about 384."""
    if array.ndim != 4 or min(array.shape[2:]) >= 224:
        return array
    height, width = array.shape[2:]
    if width >= 3 * height:
        return np.resize(array.T, (max(width, LINE_WIDTH), height, *array.shape[1::-1])).T.copy()
    times = SHORT_SIDE // min(height, width)
    return np.tile(array, (1, 1, times, times))


def write_out(case: casefile.Case) -> Path:
    """The program file, with the rest of the model beside it."""
    folder: Path = workspace.WORK / "breadth" / case.folder.name
    if not folder.exists():
        files = case.model_files()
        folder.mkdir(parents=True)
        for name, data in files.items():
            (folder / name).write_bytes(data)
    programs = ("*.json", "*.pdmodel", "__model__", "model")
    return next(file for pattern in programs for file in folder.glob(pattern))


class Workers:
    """A process for each setting, which takes one model after another, and is replaced if it dies."""

    def __init__(self) -> None:
        self.commands = {engine: engines.command(engine) for engine in ("paddock", "paddle")}
        self.alive: dict[str, Worker] = {}

    def warmed(self, setting: Setting, load: Load) -> Worker | None:
        if setting.label in self.alive:
            self.alive[setting.label].assign(setting, load)
        else:
            self.alive[setting.label] = Worker(self.commands[setting.engine], setting, load)
        try:
            self.alive[setting.label].time(WARM_UP_MS if setting.engine == "paddock" else 0)
        except WorkerError as error:
            print(f"  {setting.label}: {str(error).splitlines()[-1].strip()[:200]}", file=sys.stderr)
            self.alive.pop(setting.label).close()
        return self.alive.get(setting.label)

    def close(self) -> None:
        for worker in self.alive.values():
            worker.close()


def same_as_first(labels: bool) -> Callable[[NDArray[np.float32]], str | None]:
    """Paddock answers first. A setting of Paddle's that disagrees with it is reported, and is not timed."""
    answers: list[NDArray[np.float32]] = []

    def fault(answer: NDArray[np.float32]) -> str | None:
        if not answers:
            answers.append(answer)
        if answer.shape != answers[0].shape:
            return f"the shape {answer.shape} is not {answers[0].shape}"
        kind = np.int64 if labels else np.float32
        error = casefile.error(answers[0].astype(kind), answer.astype(kind)) if answer.size else 0
        return None if error <= TOLERANCE else f"it differs from Paddock's by {error:.2g}"

    return fault


def measure(case: casefile.Case, workers: Workers, options: argparse.Namespace) -> tuple[Inputs, dict[str, float]]:
    """The inputs, and each engine's median time at its fastest setting."""
    program = write_out(case)
    recorded = Load.recorded(case, options.threads).inputs
    shapes = case.facts.get("settings", {}).get("shapes", {})
    sizes = {tuple(entry["shape"]) for run in case.facts["runs"] for entry in run["inputs"] if len(entry["shape"]) == 4}
    may_vary = len({size[2:] for size in sizes}) > 1
    inputs = {name: enlarged(array) for name, array in recorded.items()} if may_vary else recorded
    labels = case.tensor(case.facts["runs"][0]["outputs"][0]).dtype.kind == "i"
    load = Load(inputs, same_as_first(labels), options.threads, options.cpu_time)
    settings = [Setting("paddock", "Paddock", program, shapes)]
    settings += [Setting("paddle", label, program, chosen) for label, chosen in PADDLE_SETTINGS.items()]
    times: dict[Worker, list[float]] = {ready: [] for each in settings if (ready := workers.warmed(each, load))}
    if len(times) == 1 and (ready := workers.warmed(Setting("paddle", "without oneDNN", program, LAST_RESORT), load)):
        times[ready] = []
    for _ in range(options.rounds):
        for worker, taken in times.items():
            taken += worker.time(TURN_MS)
    medians = sorted(((statistics.median(taken), worker.setting.engine) for worker, taken in times.items()))
    return inputs, {engine: median for median, engine in reversed(medians)}


def main() -> int:
    parser = argparse.ArgumentParser("bench/breadth", description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path, help="cases, or folders of them")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help=f"turns of {TURN_MS} ms for each (%(default)s)")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine: count one thread's time on a core")
    options = parser.parse_args()
    if options.cpu_time and options.threads > 1:
        parser.error("--cpu-time counts one thread only")

    print("| Model | Largest input | Paddock | Paddle Inference | Ratio |\n| --- | --- | ---: | ---: | ---: |")
    workers, ratios, failures = Workers(), [], 0
    try:
        for case in casefile.find(options.cases):
            if not case.facts.get("runs"):
                continue
            inputs, medians = measure(case, workers, options)
            failures += "paddock" not in medians
            cells = [f"{medians[engine]:.2f}" if engine in medians else "fails" for engine in ("paddock", "paddle")]
            if len(medians) == 2:
                ratios.append(medians["paddle"] / medians["paddock"])
                cells.append(f"{ratios[-1]:.2f}")
            shape = max(inputs.values(), key=np.size).shape
            print(f"| {case.folder.name} | {list(shape)} | {' | '.join(cells)} |", flush=True)
    finally:
        workers.close()
    print(
        f"\nGeometric mean {statistics.geometric_mean(ratios):.2f} over {len(ratios)} models, least {min(ratios):.2f}."
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
