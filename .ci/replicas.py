"""Three real servers on one PostgreSQL and one SeaweedFS: spreading changes, outages, and a backup and its restore."""

import hashlib
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

from backing import PASSWORD, SECRET_KEY, Database, Store, wait_for
from process import fetch
from server import ROOT, Server, multipart

SAMPLE = ROOT / "models" / "digits"
MODEL = [SAMPLE / "inference.json", SAMPLE / "inference.pdiparams"]
REQUEST = (SAMPLE / "request.json").read_bytes()
PADDLES_ANSWER = json.loads((ROOT / "src/test/resources/digits-answer.json").read_text())["outputs"][0]["data"]
DIGITS = "/api/models/digits"


def launch(stack: ExitStack, folder: Path) -> Server:
    """It is not ready yet."""
    folder.mkdir()
    server = Server(folder)
    stack.push(server)
    return server


def answering(server: Server, model: str = "digits") -> int:
    """The number of the version that gave Paddle's answer."""
    answer = server.call(200, "POST", f"/v2/models/{model}/infer", REQUEST)
    pairs = zip(answer["outputs"][0]["data"], PADDLES_ANSWER, strict=True)
    assert all(math.isclose(ours, paddles, rel_tol=1e-4) for ours, paddles in pairs), answer
    return int(answer["model_version"])


def stored(server: Server) -> list[Any]:
    """What is the same on every replica."""
    models = server.call(200, "GET", "/api/models")["models"]
    return [
        *(
            [model[key] for key in ("name", "default_version", "pinned_version", "aliases", "canary")]
            for model in models
        ),
        *([version["created"] for version in model["versions"]] for model in models),
        server.call(200, "GET", "/api/pipelines"),
    ]


def spread_changes(servers: list[Server]) -> None:
    for number, server in enumerate(servers, 1):
        assert server.upload("digits", MODEL)["version"] == number
        assert answering(servers[number % 3], f"digits/versions/{number}") == number
    with ThreadPoolExecutor(6) as threads:
        numbers = threads.map(lambda server: server.upload("digits", MODEL)["version"], servers * 2)
        assert sorted(numbers) == list(range(4, 10))

    def follows(server: Server, number: int) -> bool:
        return answering(server) == number

    # No request here misses a cache, so only polling can bring the change.
    delays = []
    for number in range(1, 10):
        servers[number % 3].call(200, "POST", f"{DIGITS}/versions/{number}/promote")
        delays.append(sum(wait_for("the promotion", partial(follows, server, number)) for server in servers))
    print(f"A promotion was answering on all three after {min(delays):.2f} to {max(delays):.2f} s.", flush=True)

    for role in ("detector", "recognizer"):
        servers[0].upload(role, sorted((ROOT / "src/test/resources/ocr" / role).iterdir()))
    pipeline = {"type": "ocr", "detector": "detector", "recognizer": "recognizer"}
    servers[1].call(201, "PUT", "/api/pipelines/ocr", json.dumps(pipeline).encode())
    servers[2].call(200, "GET", "/api/pipelines/ocr")
    servers[0].call(409, "DELETE", "/api/models/detector")
    servers[0].call(200, "PUT", f"{DIGITS}/aliases/stable", b'{"version": 2}')
    servers[1].call(200, "PUT", f"{DIGITS}/shadow", b'{"version": 3}')
    assert answering(servers[2], "digits/versions/stable") == 2
    wait_for("the replicas to agree", lambda: stored(servers[0]) == stored(servers[1]) == stored(servers[2]))


def store_and_collect_a_large_file(servers: list[Server], store: Store, folder: Path) -> None:
    large = folder / "notes.txt"
    large.write_bytes(random.Random(0).randbytes(40 << 20))
    sha256 = hashlib.sha256(large.read_bytes()).hexdigest()
    servers[0].upload("large", [*MODEL, large])
    assert answering(servers[1], "large") == 1 and store.holds("live", sha256)
    servers[2].call(204, "DELETE", "/api/models/large")
    wait_for("the file to be collected", lambda: not store.holds("live", sha256))


def assert_all_answer(servers: list[Server]) -> None:
    for server in servers:
        assert (answering(server), answering(server, "digits/versions/stable")) == (9, 2)
        assert fetch(server.port, "/v2/health/ready")[0] == 200
        server.call(200, "GET", "/api/pipelines/ocr")


def share_a_key(servers: list[Server], database: Database) -> None:
    """It comes last, since every request needs a key from then on."""

    def statuses(key: str) -> set[int]:
        return {fetch(server.port, "/v2/models/digits/infer", REQUEST, key)[0] for server in servers}

    secret = servers[0].call(201, "POST", "/api/keys", b'{"name": "first", "role": "admin"}')["secret"]
    assert statuses(secret) == {200}
    wait_for("the replicas to ask for a key", lambda: statuses("") == {401})

    status, reply = fetch(servers[1].port, "/api/keys", b'{"name": "second", "role": "infer"}', secret)
    second = json.loads(reply)
    assert status == 201 and statuses(second["secret"]) == {200}
    with closing(servers[2].connect()) as connection:
        connection.request("DELETE", f"/api/keys/{second['id']}", headers={"Authorization": f"Bearer {secret}"})
        assert connection.getresponse().status == 204
    wait_for("the key to be refused", lambda: statuses(second["secret"]) == {401})
    wait_for(
        "its audit entry", lambda: f"/api/keys/{second['id']}" in fetch(servers[0].port, "/api/audit", key=secret)[1]
    )

    database.kill()
    assert (statuses(secret), statuses(second["secret"]), statuses("")) == ({200}, {401}, {401})


def command(*arguments: str) -> None:
    subprocess.run([ROOT / "paddock", *arguments], check=True)


def check(stack: ExitStack, programs: Path, folder: Path) -> None:
    store = Store(programs, folder / "store")
    stack.callback(store.kill)
    database = Database(programs, folder / "database")
    stack.callback(database.kill)
    os.environ |= database.create("live") | store.environment("live") | {"PADDOCK_STORAGE_GRACE": "2s"}
    store.wait()

    # Together, so that all three find the database empty and would migrate it.
    servers = [launch(stack, folder / name) for name in ("one", "two", "three")]
    for server in servers:
        server.__enter__()
    spread_changes(servers)
    store_and_collect_a_large_file(servers, store, folder)
    assert database.run("ALTER TABLE model ADD COLUMN of_a_later_release INTEGER", "live")
    servers[0].call(200, "PUT", f"{DIGITS}/pin", b'{"version": 9}')

    store.kill()
    assert_all_answer(servers)
    servers[0].call(503, "POST", f"{DIGITS}/versions", multipart(MODEL))
    servers[2].kill()
    late = launch(stack, folder / "late")
    wait_for("the new replica to miss the store", lambda: "Not ready until" in late.log.read_text())
    wait_for("the new replica to listen", lambda: fetch(late.port, "/v2/health/live")[0] == 200)
    assert fetch(late.port, "/v2/health/ready")[0] != 200
    store.start()
    store.wait()
    servers[2] = late.__enter__()
    assert_all_answer(servers)

    database.kill()
    assert_all_answer(servers)
    assert servers[1].call(503, "DELETE", f"{DIGITS}/versions/5")["code"] == "UNAVAILABLE"
    wait_for("the replicas to miss it", lambda: all("Cannot read the" in server.log.read_text() for server in servers))
    assert_all_answer(servers)
    database.start()
    restored = database.create("restored") | store.environment("restored")
    wait_for("the replicas to reconnect", lambda: all("is back" in server.log.read_text() for server in servers))
    assert servers[1].upload("digits", MODEL)["version"] == 10
    assert answering(servers[2], "digits/versions/10") == 10
    print("They answered without the store and without the database, and caught up.", flush=True)

    command("backup", str(folder / "backup"))
    before = stored(servers[1])
    os.environ |= restored
    command("restore", str(folder / "backup"), f"--paddock.data={folder / 'restoring'}")
    again = launch(stack, folder / "again").__enter__()
    assert stored(again) == before
    assert_all_answer([again])
    assert again.upload("digits", MODEL)["version"] == 11

    share_a_key(servers, database)

    for name in ("one", "two", "three", "late", "again"):
        log = (folder / name / "log").read_text()
        assert PASSWORD not in log and SECRET_KEY not in log, f"The log of '{name}' holds a secret."


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        check(stack, Path(sys.argv[1]), Path(folder))
    print("Three replicas shared one repository, and its backup was restored.")


if __name__ == "__main__":
    main()
