"""A real server process for checks to drive. As a script: runs a command with a fresh server's URL appended."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parent.parent
BOUNDARY = "paddock-check-5d41402abc4b2a76"
MULTIPART = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
PATIENCE_SECONDS = 600


class Server:
    """`./paddock serve` on loopback, with its data folder, temporary folder and log inside `folder`."""

    def __init__(self, folder: Path) -> None:
        self.data, self.temporary, self.log = folder / "data", folder / "tmp", folder / "log"
        self.temporary.mkdir(exist_ok=True)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port: int = probe.getsockname()[1]
        options = f"-Djava.io.tmpdir={self.temporary} {os.environ.get('PADDOCK_JAVA_OPTS', '')}"
        settings = [f"--server.port={self.port}", f"--paddock.data={self.data}", "--paddock.models="]
        settings.append("--paddock.grpc.port=0")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [ROOT / "paddock", "serve", *settings],
                env=os.environ | {"PADDOCK_JAVA_OPTS": options},
                stdout=log,
                stderr=log,
            )

    def __enter__(self) -> Self:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "Paddock is ready" not in self.log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                sys.exit(f"The server did not become ready:\n{self.log.read_text()}")
            time.sleep(0.1)
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        self.kill()
        if failure:
            print(self.log.read_text()[-10_000:], file=sys.stderr)

    @property
    def grpc_port(self) -> int:
        """The free port that the server took."""
        return int(re.findall(r"gRPC listens on port (\d+)", self.log.read_text())[0])

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)

    def call(self, status: int, method: str, path: str, body: bytes | Iterator[bytes] | None = None) -> dict[str, Any]:
        """The reply's JSON, once its status is known to be `status`. A body in pieces is an upload."""
        connection = self.connect()
        try:
            connection.request(method, path, body, MULTIPART if isinstance(body, Iterator) else {})
            reply = connection.getresponse()
            text = reply.read()
        finally:
            connection.close()
        assert reply.status == status, f"{method} {path}: {reply.status} {text[:500]!r}"
        return dict(json.loads(text or "{}"))

    def upload(self, model: str, files: list[Path]) -> dict[str, Any]:
        return self.call(201, "POST", f"/api/models/{model}/versions", multipart(files))


def multipart(files: list[Path]) -> Iterator[bytes]:
    for file in files:
        yield f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="{file.name}"\r\n\r\n'.encode()
        with file.open("rb") as content:
            while piece := content.read(1 << 20):
                yield piece
        yield b"\r\n"
    yield f"--{BOUNDARY}--\r\n".encode()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        subprocess.run([*sys.argv[1:], f"http://127.0.0.1:{server.port}"], check=True)


if __name__ == "__main__":
    main()
