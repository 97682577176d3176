"""Has a real Prometheus scrape a busy server, and requires data from every query of the dashboard and the alerts."""

import json
import math
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from server import ROOT, Server

PATIENCE_SECONDS = 120
SAMPLE = ROOT / "models/digits"
# The comparison that ends a rule. Without it, the rule gives a figure whether or not anything is wrong.
THRESHOLD = re.compile(r"\s*(==|>)\s*[\d.]+$")


def ask(port: int, route: str, **query: str) -> dict[str, Any]:
    url = f"http://127.0.0.1:{port}/api/v1/{route}?{urllib.parse.urlencode(query)}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(url, timeout=PATIENCE_SECONDS) as reply:
            return dict(json.load(reply)["data"])
    except urllib.error.HTTPError as refusal:
        if refusal.code != 503:
            sys.exit(f"Prometheus refused {query}: {refusal.read()!r}")
    except urllib.error.URLError:
        pass  # It is still starting.
    return {}


def has_data(port: int, query: str) -> bool:
    return any(math.isfinite(float(series["value"][1])) for series in ask(port, "query", query=query).get("result", []))


def dashboard_queries() -> list[str]:
    panels = json.loads((ROOT / "config/grafana-dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel.get("targets", [])]
    return [query.replace("$model", ".+").replace("$__rate_interval", "1m") for query in queries]


def rule_queries(port: int) -> list[str]:
    groups = ask(port, "rules").get("groups", [])
    return [THRESHOLD.sub("", rule["query"]) for group in groups for rule in group["rules"]]


def start_prometheus(folder: Path, target: int) -> tuple[subprocess.Popen[bytes], int]:
    scrape = {
        "job_name": "paddock",
        "metrics_path": "/actuator/prometheus",
        "scrape_interval": "1s",
        "static_configs": [{"targets": [f"127.0.0.1:{target}"]}],
    }
    config = folder / "prometheus.yml"
    config.write_text(
        json.dumps({"rule_files": [str(ROOT / "config/prometheus-alerts.yml")], "scrape_configs": [scrape]})
    )
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
    flags = [f"--config.file={config}", f"--storage.tsdb.path={folder / 'series'}", "--log.level=warn"]
    return subprocess.Popen(["prometheus", *flags, f"--web.listen-address=127.0.0.1:{port}"]), port


def require_data(server: Server, port: int) -> None:
    request = (SAMPLE / "request.json").read_bytes()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        for _ in range(10):
            server.call(200, "POST", "/v2/models/digits/infer", request)
        panels, rules = dashboard_queries(), rule_queries(port)
        empty = [query for query in panels + rules if not has_data(port, query)]
        if rules and not empty:
            print(f"{len(panels)} queries of the dashboard and {len(rules)} of the alerts returned data.")
            return
        if time.monotonic() > deadline:
            sys.exit("These returned no data:\n" + "\n".join(empty or ["the list of rules"]))
        time.sleep(1)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        for _ in range(2):
            server.upload("digits", [SAMPLE / "inference.json", SAMPLE / "inference.pdiparams"])
        server.call(200, "PUT", "/api/models/digits/shadow", b'{"version": 1}')
        prometheus, port = start_prometheus(Path(folder), server.port)
        try:
            require_data(server, port)
        finally:
            prometheus.kill()
            prometheus.wait()


if __name__ == "__main__":
    main()
