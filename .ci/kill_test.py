"""Kills a real server while clients upload, delete and change routing, and starts it again.

Each acknowledged change must be there. The one under way must be there whole, or not at all.
"""

import argparse
import contextlib
import hashlib
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import numpy as np
from server import MULTIPART, PATIENCE_SECONDS, ROOT, Server, multipart

SAMPLE = ROOT / "models" / "digits"
MODEL = [SAMPLE / "inference.json", SAMPLE / "inference.pdiparams"]
REQUEST = (SAMPLE / "request.json").read_bytes()
PADDLES_ANSWER = json.loads((ROOT / "src/test/resources/digits-answer.json").read_text())["outputs"][0]["data"]


@dataclass(frozen=True)
class State:
    """A model. Each version is known by the hash of a file that it alone has."""

    last: int = field(default=0, compare=False)
    versions: dict[int, str] = field(default_factory=dict)
    staged: frozenset[int] = frozenset()
    aliases: dict[str, int] = field(default_factory=dict)
    canary: int | None = None


class Client:
    """Changes one model at random, and knows what it should hold."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.path, self.notes = name, f"/api/models/{name}", folder / f"{name}.txt"
        self.draw = random.Random(name)
        self.acknowledged = self.under_way = State()
        self.changes = 0
        self.cut_off: set[str] = set()

    def run(self, server: Server) -> None:
        with contextlib.suppress(OSError, HTTPException):
            while True:
                self.under_way, send = self.choose(server, self.acknowledged)
                send()
                self.acknowledged = self.under_way
                self.changes += 1

    def choose(self, server: Server, now: State) -> tuple[State, Callable[[], object]]:
        def call(status: int, method: str, path: str, **body: float) -> Callable[[], object]:
            return lambda: server.call(status, method, self.path + path, json.dumps(body).encode() if body else None)

        kind = self.draw.choices(["upload", "delete", "promote", "alias", "canary", "drop"], [5, 5, 2, 2, 2, 1])[0]
        if kind == "drop" and now.versions:
            return State(), call(204, "DELETE", "")
        if kind != "upload" and len(now.versions) > 1:
            number = self.draw.choice(list(now.versions))
            if kind == "delete" and number not in {now.canary, *now.aliases.values()}:
                rest = {other: notes for other, notes in now.versions.items() if other != number}
                return replace(now, versions=rest, staged=now.staged - {number}), call(
                    204, "DELETE", f"/versions/{number}"
                )
            if kind == "promote":
                staged = frozenset(other for other in now.versions if other > number or other in now.staged) - {number}
                after = replace(now, staged=staged, canary=None if now.canary == number else now.canary)
                return after, call(200, "POST", f"/versions/{number}/promote")
            if kind == "canary" and number in now.staged and now.versions.keys() - now.staged:
                return replace(now, canary=number), call(200, "PUT", "/canary", version=number, weight=0.5)
            alias = self.draw.choice(["stable", "next"])
            return replace(now, aliases=now.aliases | {alias: number}), call(
                200, "PUT", f"/aliases/{alias}", version=number
            )
        self.notes.write_bytes(self.draw.randbytes(100))
        number, stage = now.last + 1, self.draw.choice(["true", "false"])
        staged = now.staged | {number} if stage == "true" else now.staged
        after = replace(now, last=number, versions=now.versions | {number: hash_of(self.notes)}, staged=staged)
        return after, lambda: server.call(
            201, "POST", f"{self.path}/versions?stage={stage}", multipart([*MODEL, self.notes])
        )

    def verify(self, server: Server) -> None:
        found = self.read(server)
        assert found in (self.acknowledged, self.under_way), f"{found} is not {self.acknowledged} or {self.under_way}"
        if found == self.acknowledged:
            self.cut_off |= set(self.under_way.versions.values()) - set(found.versions.values())
            self.under_way = self.acknowledged
        self.acknowledged = self.under_way

    def read(self, server: Server) -> State:
        if self.name not in [model["name"] for model in server.call(200, "GET", "/api/models")["models"]]:
            return State()
        model = server.call(200, "GET", self.path)
        versions = {}
        for number in [version["version"] for version in model["versions"]]:
            *shared, own = [
                file["sha256"] for file in server.call(200, "GET", f"{self.path}/versions/{number}")["files"]
            ]
            assert shared == [hash_of(file) for file in MODEL]
            versions[number] = own
            assert_answers(server, f"{self.name}/versions/{number}")
        staged = frozenset(version["version"] for version in model["versions"] if version["staged"])
        return State(0, versions, staged, model["aliases"], (model["canary"] or {}).get("version"))


def hash_of(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def files_in(folder: Path) -> set[str]:
    return {path.name for path in folder.rglob("*") if path.is_file()}


def wait_for(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline, f"Waited in vain for {what}."
        time.sleep(0.01)


def assert_answers(server: Server, model: str) -> None:
    answer = server.call(200, "POST", f"/v2/models/{model}/infer", REQUEST)
    np.testing.assert_allclose(answer["outputs"][0]["data"], PADDLES_ANSWER, rtol=1e-4)


def begin_upload(server: Server, folder: Path, draw: random.Random) -> HTTPConnection:
    """Sends one whole file and part of another, and returns once the server has both on its disk."""
    files = [folder / "whole", folder / "cut"]
    for file in files:
        file.write_bytes(draw.randbytes(1 << 20))
    body = b"".join(multipart(files))
    connection = server.connect()
    sent = body[: -draw.randrange(100, 1 << 19)]
    connection.request("POST", "/api/models/unfinished/versions", sent, MULTIPART | {"Content-Length": str(len(body))})
    whole = server.data / "files" / hash_of(files[0])
    wait_for("the upload to reach the disk", lambda: whole.exists() and files_in(server.data / "scratch"))
    return connection


def verify(server: Server, clients: list[Client]) -> None:
    for client in clients:
        client.verify(server)
    server.call(404, "GET", "/api/models/unfinished")
    assert not list(server.temporary.iterdir()), list(server.temporary.iterdir())


def kill_amid_changes(server: Server, clients: list[Client], draw: random.Random) -> None:
    enough = sum(client.changes for client in clients) + draw.randrange(10, 40)
    with ThreadPoolExecutor(len(clients)) as threads:
        runs = [threads.submit(client.run, server) for client in clients]
        try:
            wait_for(
                "changes", lambda: sum(each.changes for each in clients) >= enough or any(run.done() for run in runs)
            )
            time.sleep(draw.random() / 10)
        finally:
            server.kill()
    for run in runs:
        run.result()


def assert_nothing_is_left(server: Server, clients: list[Client]) -> None:
    """An upload that was killed between storing its files and its rows keeps them claimed for a day."""
    allowed = {"lock", "paddock.mv.db", *map(hash_of, MODEL)}
    for client in clients:
        allowed |= {*client.acknowledged.versions.values(), *client.cut_off}
    wait_for("unused files to be collected", lambda: files_in(server.data) <= allowed)


def survive_a_full_disk(server: Server) -> None:
    """A limit on the size of the server's files fails its writes as a full disk does, the database's too."""
    server.upload("full", MODEL)
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1000, limits[1]))
    assert server.call(507, "POST", "/api/models/full/versions", multipart(MODEL))["code"] == "STORAGE_FAILED"
    server.call(507, "PUT", "/api/models/full/aliases/refused", b'{"version": 1}')
    assert_answers(server, "full")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    assert server.upload("full", MODEL)["version"] == 2
    assert server.call(200, "GET", "/api/models/full")["aliases"] == {}


def run_beside(server: Server, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [str(ROOT / "paddock"), *arguments, f"--paddock.data={server.data}"]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--age", type=int, default=0, help="seconds to let the first server run before its changes")
    options = parser.parse_args()
    draw = random.Random(0)
    os.environ["PADDOCK_STORAGE_GRACE"] = "0"  # So that kills meet the collection of files too.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clients = [Client(model, folder) for model in ("one", "two", "three")]
        for number in range(options.rounds):
            with Server(folder) as server:
                verify(server, clients)
                time.sleep(0 if number else options.age)
                with contextlib.closing(begin_upload(server, folder, draw)):
                    kill_amid_changes(server, clients, draw)
            print(f"Kill {number + 1}, after {sum(client.changes for client in clients)} changes in all.", flush=True)
        with Server(folder) as server:
            verify(server, clients)
            assert_nothing_is_left(server, clients)
            if sys.platform == "linux":
                survive_a_full_disk(server)
            second = run_beside(server, "serve", "--server.port=0", "--paddock.grpc.port=0")
            assert second.returncode == 1 and "in use by another Paddock server" in second.stdout, second.stdout
            backup = run_beside(server, "backup", str(folder / "backup"))
            assert backup.returncode == 0, backup.stdout
    print(f"{options.rounds} kills lost nothing and left nothing.")


if __name__ == "__main__":
    main()
