"""What was measured, and the table made of it."""

import os
import platform
import re
import statistics
from dataclasses import dataclass, field
from pathlib import Path

from engines import TITLES

MODELS = {
    "resnet50": "ResNet-50, 224²",
    "ocrv4-det": "PP-OCRv4 det, 640²",
    "ocrv4-rec": "PP-OCRv4 rec, 48\N{MULTIPLICATION SIGN}320",
    "ocrv2-cls": "Angle classifier, 48\N{MULTIPLICATION SIGN}192",
    "minilm": "MiniLM, 64 tokens",
}
RIVALS = {"paddle": "vs Paddle Inference", "fastest": "vs fastest peer"}


@dataclass
class Timing:
    engine: str
    setting: str
    times_ms: list[float] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True)
class Row:
    model: str
    threads: int
    timings: list[Timing]

    def medians(self) -> dict[str, float]:
        """Each engine's median time at the fastest of its settings that answered rightly."""
        best: dict[str, float] = {}
        for timing in self.timings:
            if timing.error is None:
                median = statistics.median(timing.times_ms)
                best[timing.engine] = min(median, best.get(timing.engine, median))
        return best

    def speedups(self) -> dict[str, float]:
        """Each rival's time over Paddock's."""
        peers = self.medians()
        ours = peers.pop("paddock", None)
        if ours is None or not peers:
            return {}
        peers["fastest"] = min(peers.values())
        return {rival: peers[rival] / ours for rival in RIVALS if rival in peers}


def geometric_means(rows: list[Row]) -> dict[str, float]:
    """Only for rivals that have a figure in every row: leaving a row out could flatter."""
    speedups = [row.speedups() for row in rows]
    complete = [rival for rival in RIVALS if all(rival in each for each in speedups)]
    return {rival: statistics.geometric_mean(each[rival] for each in speedups) for rival in complete}


def machine() -> str:
    details = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", details.read_text() if details.exists() else "")
    return f"{name[1] if name else platform.machine()}, {os.cpu_count()} CPUs"


def ratio_cells(speedups: dict[str, float]) -> list[str]:
    return [f"{speedups[rival]:.2f}\N{MULTIPLICATION SIGN}" if rival in speedups else "" for rival in RIVALS]


def markdown(rows: list[Row], engines: list[str]) -> str:
    header = ["Model", "Threads", *(TITLES[engine] for engine in engines), *RIVALS.values()]
    lines = [header, ["---", *["---:"] * (len(header) - 1)]]
    for row in rows:
        medians = row.medians()
        times = [f"{medians[engine]:.2f}" if engine in medians else "failed" for engine in engines]
        lines.append([MODELS[row.model], str(row.threads), *times, *ratio_cells(row.speedups())])
    counts = sorted({row.threads for row in rows})
    groups = {str(count): [row for row in rows if row.threads == count] for count in counts}
    for threads, group in (groups | {"all": rows} if len(counts) > 1 else groups).items():
        lines.append(["Geometric mean", threads, *[""] * len(engines), *ratio_cells(geometric_means(group))])
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return f"Median times in ms on {machine()}. A ratio over 1 means that Paddock is faster.\n\n{table}"
