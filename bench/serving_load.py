"""Servers on loopback, and the clients that load them."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import casefile
import httpx
import numpy as np
from numpy.typing import NDArray

import workspace

JSON_LENGTH = "Inference-Header-Content-Length"
START_SECONDS = 900  # The launcher may have to build first.


class BenchError(Exception):
    """A server did not start, failed a request, or gave a wrong answer."""


@dataclass(frozen=True)
class Request:
    """One float32 input called `x`, in the protocol's binary form, which asks for a binary answer."""

    body: bytes
    json_length: int

    @staticmethod
    def of(x: NDArray[np.float32]) -> "Request":
        entry = {"name": "x", "datatype": "FP32", "shape": x.shape, "parameters": {"binary_data_size": x.nbytes}}
        head = json.dumps({"inputs": [entry], "parameters": {"binary_data_output": True}}).encode()
        return Request(head + x.tobytes(), len(head))

    @staticmethod
    def recorded(model: str) -> "Request":
        case = case_of(model)
        return Request.of(case.tensor(case.facts["runs"][0]["inputs"][0]))

    def headers(self) -> dict[str, str]:
        return {JSON_LENGTH: str(self.json_length), "Content-Type": "application/octet-stream"}


@dataclass(frozen=True)
class Totals:
    requests: int
    seconds: float
    errors: int
    mean_ms: float
    median_ms: float
    p99_ms: float

    def rate(self) -> float:
        return self.requests / self.seconds


@dataclass(frozen=True)
class Reply:
    """Its times are in seconds since the load began."""

    status: int
    sent: float
    received: float

    def milliseconds(self) -> float:
        return (self.received - self.sent) * 1e3


def case_of(model: str) -> casefile.Case:
    return casefile.Case(workspace.case_folder(model, workspace.LEGACY))


def infer_path(name: str) -> str:
    return f"/v2/models/{name}/infer"


class Server:
    def __init__(self, process: subprocess.Popen[bytes], port: int, client: httpx.Client) -> None:
        self.process, self.port, self.client = process, port, client

    def is_ready(self, path: str) -> bool:
        with suppress(httpx.TransportError):
            return self.client.get(path).is_success
        return False

    def status(self, field: str) -> int:
        """A number from the kernel's account of the process, such as `VmRSS` in KiB."""
        found = re.search(rf"^{field}:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text(), re.MULTILINE)
        assert found
        return int(found[1])

    def upload(self, name: str, model: str) -> None:
        files = [("file", item) for item in case_of(model).model_files().items()]
        accepted(self.client.post(f"/api/models/{name}/versions", files=files))

    def delete(self, name: str) -> None:
        accepted(self.client.delete(f"/api/models/{name}"))

    def infer(self, name: str, request: Request) -> httpx.Response:
        return accepted(self.client.post(infer_path(name), content=request.body, headers=request.headers()))

    def check_answer(self, model: str) -> None:
        case, reply = case_of(model), self.infer(model, Request.recorded(model))
        entry = case.facts["runs"][0]["outputs"][0]
        answer = np.frombuffer(reply.content[int(reply.headers[JSON_LENGTH]) :], np.float32)
        if fault := case.fault(entry, answer.reshape(entry["shape"])):
            raise BenchError(f"{model}: {fault}")

    def wrk(self, names: list[str], request: Request, connections: int, seconds: float) -> Totals:
        """Each connection sends its next request as soon as it has an answer."""
        with tempfile.NamedTemporaryFile() as body:
            body.write(request.body)
            body.flush()
            options = ["-t1", f"-c{connections}", f"-d{max(1, round(seconds))}s", "--timeout=60s"]
            script = ["-s", str(workspace.BENCH / "serving.lua"), f"http://127.0.0.1:{self.port}", "--"]
            arguments = [body.name, str(request.json_length), *map(infer_path, names)]
            printed = subprocess.run(["wrk", *options, *script, *arguments], capture_output=True, text=True, check=True)
        totals = Totals(**json.loads(printed.stdout.splitlines()[-1]))
        if totals.errors:
            raise BenchError(f"{totals.errors} of {totals.requests} requests to {names[0]} failed")
        return totals

    def offer(self, path: str, request: Request | None, rate: float, seconds: float) -> list[Reply]:
        """Sends at a steady rate, whether or not answers come. With no request it sends GET. A status of 0 is none."""
        local, connections = threading.local(), []

        def send() -> Reply:
            if not hasattr(local, "connection"):
                local.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
                connections.append(local.connection)
            sent, status = time.perf_counter() - start, 0
            try:
                if request:
                    local.connection.request("POST", path, request.body, request.headers())
                else:
                    local.connection.request("GET", path)
                reply = local.connection.getresponse()
                reply.read()
                status = reply.status
            except (OSError, http.client.HTTPException):
                local.connection.close()
            return Reply(status, sent, time.perf_counter() - start)

        start, pending = time.perf_counter(), []
        with ThreadPoolExecutor(900) as senders:
            for number in range(int(rate * seconds)):
                time.sleep(max(0, start + number / rate - time.perf_counter()))
                pending.append(senders.submit(send))
        for connection in connections:
            connection.close()
        return [reply.result() for reply in pending]


def accepted(reply: httpx.Response) -> httpx.Response:
    if not reply.is_success:
        raise BenchError(f"{reply.url.path}: {reply.status_code} {reply.text[:300]}")
    return reply


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def started(title: str, command: list[str], port: int, ready: str, environment: dict[str, str]) -> Iterator[Server]:
    """The server and its children form a process group of their own, which ends with the block."""
    print(f"Starting {title}", file=sys.stderr)
    with (
        (workspace.WORK / f"serving-{title}.log").open("w") as log,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
        subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | environment, process_group=0) as process,
    ):
        try:
            server, deadline = Server(process, port, client), time.monotonic() + START_SECONDS
            while not server.is_ready(ready):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"{title} did not start. See {log.name}.")
                time.sleep(0.25)
            yield server
        finally:
            # Triton is in a session of its own, so its parent must be given time to stop it.
            for stop in signal.SIGTERM, signal.SIGKILL:
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, stop)
                    process.wait(40)


@contextmanager
def paddock(launcher: Path) -> Iterator[Server]:
    """On its default settings, with no models."""
    port = free_port()
    with tempfile.TemporaryDirectory(dir=workspace.WORK) as data:
        ports = [f"--server.port={port}", f"--paddock.grpc.port={free_port()}"]
        command = [str(launcher), "serve", *ports, f"--paddock.data={data}", "--paddock.models="]
        with started("paddock", command, port, "/v2/health/ready", {}) as server:
            yield server


@contextmanager
def peer(name: str, models: list[str]) -> Iterator[Server]:
    port = free_port()
    command = [workspace.python("serving"), str(workspace.BENCH / "serving_peer.py"), name, str(port), *models]
    # Triton's Python back end links with the interpreter's own library.
    libraries = os.pathsep.join(filter(None, [sysconfig.get_config_var("LIBDIR"), os.environ.get("LD_LIBRARY_PATH")]))
    with started(name, command, port, f"/v2/models/{models[-1]}/ready", {"LD_LIBRARY_PATH": libraries}) as server:
        yield server
