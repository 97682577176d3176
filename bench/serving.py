"""Measures Paddock as a server: its throughput beside Triton's and KServe's, then its overhead, fairness and memory."""

import argparse
import signal
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import report
import serving_load as load
import workspace
from serving_load import BenchError, Request, Server

TIMES = "\N{MULTIPLICATION SIGN}"
CONNECTIONS = 16
QUEUE_LENGTH, TIMEOUT_SECONDS = 256, 60  # Paddock's defaults.
TITLES = {"perceptron": "Perceptron, 64-256-256-10"} | {name: report.MODELS[name] for name in ("ocrv2-cls", "resnet50")}
TARGETS = {"perceptron": 5, "ocrv2-cls": 2.5, "resnet50": 1.15}
PEERS = {"triton-onnx": "Triton, ONNX Runtime", "triton-paddle": "Triton, Paddle Inference", "kserve": "KServe"}
PARTS = ["many", "throughput", "overhead", "fairness", "overload", "memory"]


@dataclass(frozen=True)
class Row:
    what: str
    target: str
    measured: str
    met: bool


@dataclass(frozen=True)
class Bench:
    """Each measure. `scale` multiplies every duration and count."""

    scale: float

    def count(self, full: int) -> int:
        return max(5, round(full * self.scale))

    def wrk(self, server: Server, model: str, connections: int, seconds: float) -> load.Totals:
        totals = server.wrk([model], Request.recorded(model), connections, seconds * self.scale)
        # This also waits for the requests that wrk left behind.
        server.check_answer(model)
        return totals

    def rate(self, server: Server, model: str, warm_up: float) -> float:
        self.wrk(server, model, CONNECTIONS, warm_up)
        totals = self.wrk(server, model, CONNECTIONS, 8 if model == "resnet50" else 5)
        print(f"  {model}: {totals.rate():.1f} a second, p99 {totals.p99_ms:.1f} ms", file=sys.stderr)
        return totals.rate()

    def many(self, server: Server) -> Row:
        """The perceptron must be the only model so far."""
        request, names = Request.recorded("perceptron"), [f"small-{number}" for number in range(self.count(200) - 1)]

        def median_ms(asked: list[str]) -> float:
            server.wrk(asked, request, 1, 2 * self.scale)
            return server.wrk(asked, request, 1, 2 * self.scale).median_ms

        before, threads_before = median_ms(["perceptron"]), server.status("Threads")
        for name in names:
            server.upload(name, "perceptron")
        spread, after = median_ms(["perceptron", *names]), median_ms(["perceptron"])
        threads = server.status("Threads")
        for name in names:
            server.delete(name)
        return Row(
            f"{len(names) + 1} small models loaded",
            "no thread per model; latency as with one",
            f"{threads_before} threads, then {threads}; median {before:.3f} ms, then {after:.3f} "
            f"({spread:.3f} asking each in turn)",
            threads - threads_before < len(names) / 10 and after < before * 1.1,
        )

    def overhead(self, server: Server, model: str) -> Row:
        def computed() -> tuple[int, int]:
            stats = load.accepted(server.client.get(f"/v2/models/{model}/stats")).json()["model_stats"][0]
            timing = stats["inference_stats"]["compute_infer"]
            return int(timing["count"]), int(timing["ns"])

        self.wrk(server, model, 1, 1)
        runs_before, nanos_before = computed()
        totals = self.wrk(server, model, 1, 3)
        runs, nanos = computed()
        outside = totals.mean_ms - (nanos - nanos_before) / (runs - runs_before) / 1e6
        allowed = 0.5 + len(Request.recorded(model).body) / 1e6
        what = f"A lone client's time outside the engine: {TITLES[model]}"
        return Row(what, f"under {allowed:.2f} ms", f"{outside:.2f} ms of {totals.mean_ms:.2f}", outside < allowed)

    def fairness(self, server: Server) -> Row:
        def p99(path: str, request: Request | None, rate: float) -> float:
            replies = server.offer(path, request, rate, max(1, 4 * self.scale))
            if any(reply.status != 200 for reply in replies):
                raise BenchError(f"Requests to {path} failed")
            return float(np.percentile([reply.milliseconds() for reply in replies], 99))

        small = load.infer_path("perceptron"), Request.recorded("perceptron"), 100
        idle = p99(*small)
        with ThreadPoolExecutor() as background:
            busy = background.submit(
                server.wrk, ["resnet50"], Request.recorded("resnet50"), CONNECTIONS, max(1, 4 * self.scale) + 2
            )
            time.sleep(1)
            probes = background.submit(p99, "/v2/health/ready", None, 20)
            loaded = p99(*small)
            busy.result()
        return Row(
            "The perceptron's p99, with ResNet-50 on every core",
            "within 50 ms of idle",
            f"{loaded:.1f} ms; {idle:.1f} idle; probes {probes.result():.1f}",
            loaded < idle + 50,
        )

    def overload(self, server: Server, peak: float) -> Row:
        """Counts from the first refusal, as until then the queue takes the excess."""
        seconds = min(QUEUE_LENGTH / peak, TIMEOUT_SECONDS) + max(2, 8 * self.scale)
        replies = server.offer(load.infer_path("resnet50"), Request.recorded("resnet50"), 2 * peak, seconds)
        refused = [reply for reply in replies if reply.status in (429, 503)]
        if not refused or any(reply.status not in (200, 429, 503) for reply in replies):
            raise BenchError(f"Under overload the statuses were {sorted({reply.status for reply in replies})}")
        first = min(reply.received for reply in refused)
        served = sum(reply.status == 200 and first <= reply.received < seconds for reply in replies) / (seconds - first)
        median, p99 = np.percentile([reply.milliseconds() for reply in refused], [50, 99])
        return Row(
            "ResNet-50, offered twice its peak",
            "90% of peak served; the rest refused at once",
            f"{served / peak:.0%}; refused in {median:.1f} ms (p99 {p99:.1f})",
            served >= 0.9 * peak and p99 < 100,
        )

    def memory(self, server: Server) -> list[Row]:
        random = np.random.default_rng(0)
        values = random.uniform(-1, 1, 4 * 3 * 48 * 400).astype(np.float32)

        def ask(name: str) -> None:
            shape = int(random.integers(1, 5)), 3, 48, int(random.integers(48, 401))
            server.infer(name, Request.of(values[: np.prod(shape)].reshape(shape)))

        def cycle() -> None:
            server.upload("passing", "ocrv2-cls")
            ask("passing")
            server.delete("passing")

        server.upload("ocrv2-cls", "ocrv2-cls")
        return [
            resident(server, "requests of different sizes", self.count(5000), lambda: ask("ocrv2-cls")),
            resident(server, "loads and unloads", self.count(200), cycle),
        ]


def resident(server: Server, what: str, count: int, step: Callable[[], None]) -> Row:
    mebibytes = []
    for _ in range(count):
        step()
        mebibytes.append(server.status("VmRSS") / 1024)
    print(f"  MiB at each tenth: {[round(each) for each in mebibytes[:: max(1, count // 10)]]}", file=sys.stderr)
    level, highest = mebibytes[count // 5 - 1], max(mebibytes[count // 5 - 1 :])
    return Row(
        f"Resident memory over {count:,} {what}",
        "within 10% after the first fifth; under 1 GiB",
        f"{level:.0f} MiB, then at most {highest:.0f} ({highest / level - 1:+.0%})",
        highest <= 1.1 * level and max(mebibytes) < 1024,
    )


def table(lines: Iterable[list[str]]) -> str:
    header, *rest = lines
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rest])


def throughput_table(ours: dict[str, float], theirs: dict[str, dict[str, float]]) -> str:
    lines = [["Requests a second", "Paddock", *(PEERS[peer] for peer in theirs), "vs best peer", "Target"]]
    for model, rate in ours.items():
        rates = [each.get(model) for each in theirs.values()]
        cells = ["failed" if each is None else f"{each:,.1f}" for each in [rate, *rates]]
        ratio = f"{rate / max(filter(None, rates)):.2f}{TIMES}" if rates and all(rates) else ""
        lines.append([TITLES[model], *cells, ratio, f"{TARGETS[model]}{TIMES}"])
    return table(lines)


def main() -> int:
    parser = argparse.ArgumentParser("bench/serving", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--models", nargs="+", choices=TITLES, default=list(TITLES), help="for throughput and overhead")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="with no name, Paddock alone")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every duration and count")
    parser.add_argument("--launcher", type=Path, default=workspace.ROOT / "paddock", help="the script to start")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped too.
    bench, parts, models = Bench(options.scale), set(options.parts), options.models
    ours: dict[str, float] = {}
    rows: list[Row] = []
    failures: list[BenchError] = []

    def attempt(part: str, measure: Callable[[], list[Row]]) -> None:
        """A part that fails does not cost the others their results."""
        try:
            for row in measure() if part in parts else []:
                print(f"  {row.what}: {row.measured}", file=sys.stderr)
                rows.append(row)
        except BenchError as failure:
            failures.append(failure)

    if parts != {"memory"}:
        with load.paddock(options.launcher) as server:
            server.upload("perceptron", "perceptron")
            bench.wrk(server, "perceptron", CONNECTIONS, 15)  # The JIT compiler needs it.
            attempt("many", lambda: [bench.many(server)])
            for model in "ocrv2-cls", "resnet50":
                server.upload(model, model)
            if "throughput" in parts:
                ours = {model: bench.rate(server, model, 20 if model == "ocrv2-cls" else 6) for model in models}
            attempt("overhead", lambda: [bench.overhead(server, model) for model in models])
            attempt("fairness", lambda: [bench.fairness(server)])
            attempt(
                "overload", lambda: [bench.overload(server, ours.get("resnet50") or bench.rate(server, "resnet50", 6))]
            )
    if "memory" in parts:
        with load.paddock(options.launcher) as server:
            attempt("memory", lambda: bench.memory(server))
    theirs: dict[str, dict[str, float]] = {peer: {} for peer in options.peers if ours}
    for peer, rates in theirs.items():
        try:
            with load.peer(peer, models) as server:
                rates.update((model, bench.rate(server, model, 3 if model == "resnet50" else 2)) for model in models)
        except BenchError as failure:
            failures.append(failure)

    print(f"On {report.machine()}, which the clients share.")
    if ours:
        print("\n" + throughput_table(ours, theirs))
    if rows:
        lines = [[row.what, row.target, row.measured, "yes" if row.met else "no"] for row in rows]
        print("\n" + table([["", "Target", "Measured", "Met"], *lines]))
    for each in failures:
        print(each, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
