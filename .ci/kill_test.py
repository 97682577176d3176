"""Kills a real server just after it acknowledges a change, with another upload half received, and starts it again.

Whatever was acknowledged must be there, and nothing of the other upload.
"""

import argparse
import contextlib
import hashlib
import json
import random
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
from server import MULTIPART, PATIENCE_SECONDS, ROOT, Server, multipart

SAMPLE = ROOT / "models" / "digits"
MODEL = [SAMPLE / "inference.json", SAMPLE / "inference.pdiparams"]
REQUEST = (SAMPLE / "request.json").read_bytes()
PADDLES_ANSWER = json.loads((ROOT / "src/test/resources/digits-answer.json").read_text())["outputs"][0]["data"]


def files_in(folder: Path) -> set[str]:
    return {path.name for path in folder.rglob("*") if path.is_file()}


def begin_upload(server: Server, folder: Path, draw: random.Random) -> HTTPConnection:
    """Sends one whole file and part of another, and returns once the server has both on its disk."""
    files = [folder / "whole", folder / "cut"]
    for file in files:
        file.write_bytes(draw.randbytes(1 << 20))
    body = b"".join(multipart(files))
    connection = server.connect()
    sent = body[: -draw.randrange(100, 1 << 19)]
    connection.request("POST", "/api/models/unfinished/versions", sent, MULTIPART | {"Content-Length": str(len(body))})
    whole = server.data / "files" / hashlib.sha256(files[0].read_bytes()).hexdigest()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (whole.exists() and files_in(server.data / "scratch")):
        assert time.monotonic() < deadline, "The upload never reached the disk."
        time.sleep(0.01)
    return connection


def verify(server: Server, acknowledged: dict[int, list[bytes]]) -> None:
    models = server.call(200, "GET", "/api/models")["models"]
    stored = [(model["name"], version["version"]) for model in models for version in model["versions"]]
    assert stored == [("digits", number) for number in acknowledged], stored
    for number in acknowledged:
        answer = server.call(200, "POST", f"/v2/models/digits/versions/{number}/infer", REQUEST)
        np.testing.assert_allclose(answer["outputs"][0]["data"], PADDLES_ANSWER, rtol=1e-4)
    hashes = {hashlib.sha256(content).hexdigest() for contents in acknowledged.values() for content in contents}
    assert files_in(server.data) == hashes | {"lock", "paddock.mv.db"}, files_in(server.data) ^ hashes
    assert not list(server.temporary.iterdir()), list(server.temporary.iterdir())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--age", type=int, default=0, help="seconds to let the first server run before its upload")
    options = parser.parse_args()
    rounds = options.rounds
    draw = random.Random(0)
    acknowledged: dict[int, list[bytes]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(1, rounds + 1):
            with Server(folder) as server:
                verify(server, acknowledged)
                time.sleep(options.age if number == 1 else 0)
                with contextlib.closing(begin_upload(server, folder, draw)):
                    files = [*MODEL, folder / "notes.txt"]
                    files[-1].write_text(f"A file that only version {number} has.")
                    assert server.upload("digits", files)["version"] == number
                    acknowledged[number] = [file.read_bytes() for file in files]
                    if number % 2 == 0:
                        server.call(204, "DELETE", f"/api/models/digits/versions/{number}")
                        del acknowledged[number]
                    server.kill()
        with Server(folder) as server:
            verify(server, acknowledged)
    print(f"{rounds} kills lost nothing and left nothing.")


if __name__ == "__main__":
    main()
