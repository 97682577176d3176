"""Times Paddock and its peers on the same models, taking turns, and checks every engine's answer against Paddle's."""

import argparse
import json
import statistics
import sys
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path

import casefile

import chart
import engines
import report
import workspace
from worker import Load, Worker, WorkerError

WARM_UP_MS = {"paddock": 3000}  # The JIT compiler needs longer than a peer does.
PEER_WARM_UP_MS = 200
TURN_MS = 200


def measure(model: str, threads: int, commands: dict[str, list[str]], rounds: int) -> report.Row:
    case = casefile.Case(workspace.case_folder(model, workspace.LEGACY))
    row = report.Row(model, threads, [])
    with ExitStack() as stack:
        workers = [
            stack.enter_context(closing(Worker(commands[setting.engine], setting, Load.recorded(case, threads))))
            for setting in engines.settings(model)
            if setting.engine in commands
        ]
        row.timings.extend(report.Timing(worker.setting.engine, worker.setting.label) for worker in workers)
        pairs = list(zip(workers, row.timings, strict=True))
        for worker, timing in pairs:
            take_turn(worker, timing, WARM_UP_MS.get(timing.engine, PEER_WARM_UP_MS))
        for number in range(rounds):
            first = number % len(pairs)
            for worker, timing in pairs[first:] + pairs[:first]:
                timing.times_ms += take_turn(worker, timing, TURN_MS)
    return row


def take_turn(worker: Worker, timing: report.Timing, milliseconds: float) -> list[float]:
    """A setting that fails once is out."""
    if timing.error is None:
        try:
            return worker.time(milliseconds)
        except WorkerError as error:
            timing.error = str(error)
    return []


def log(row: report.Row) -> None:
    print(f"{report.MODELS[row.model]}, threads: {row.threads}", file=sys.stderr)
    for timing in row.timings:
        times = timing.times_ms
        outcome = timing.error or f"median {statistics.median(times):.2f} ms, best {min(times):.2f}, {len(times)} runs"
        print(f"  {engines.TITLES[timing.engine]} ({timing.setting}): {outcome}", file=sys.stderr)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser("bench/run", description=__doc__)
    peers = [engine for engine in engines.TITLES if engine != "paddock"]
    parser.add_argument("--models", nargs="+", choices=report.MODELS, default=list(report.MODELS))
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers, help="with no name, Paddock alone")
    parser.add_argument("--threads", nargs="+", type=positive, default=[1, 2])
    parser.add_argument("--rounds", type=positive, default=8, help=f"turns of {TURN_MS} ms for each (%(default)s)")
    parser.add_argument("--json", type=Path, default=workspace.WORK / "results.json", help="where every time is kept")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw the results in")
    options = parser.parse_args()

    commands = {engine: engines.command(engine) for engine in engines.TITLES if engine in ["paddock", *options.peers]}
    rows = []
    for threads in options.threads:
        for model in options.models:
            rows.append(measure(model, threads, commands, options.rounds))
            log(rows[-1])
    print(report.markdown(rows, list(commands)))
    facts = [asdict(row) | {"medians_ms": row.medians(), "speedups": row.speedups()} for row in rows]
    summary = {"machine": report.machine(), "geometric_means": report.geometric_means(rows), "rows": facts}
    options.json.write_text(json.dumps(summary) + "\n")
    if options.chart:
        options.chart.write_text(chart.svg(rows))
    return 0 if all(row.medians().keys() == commands.keys() for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
