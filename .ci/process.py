"""A server started as a container would start it: from a command and an environment, and known only by its ports."""

import http.client
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def fetch(port: int, path: str, body: bytes | None = None, key: str = "") -> tuple[int, str]:
    """The status, which is 0 if nothing listens, and the text."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request("POST" if body else "GET", path, body, {"Authorization": f"Bearer {key}"} if key else {})
        reply = connection.getresponse()
        return reply.status, reply.read().decode()
    except ConnectionError:
        return 0, ""
    finally:
        connection.close()


@contextmanager
def serving(command: list[str], port: int, probe: str, log: Path, options: dict[str, Any]) -> Iterator[int]:
    """Gives the process's id once the probe passes. Afterwards, the server must stop on SIGTERM."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + 300
        while fetch(port, probe)[0] != 200:
            assert process.poll() is None and time.monotonic() < deadline, "The server did not become ready."
            time.sleep(0.5)
        yield process.pid
        process.terminate()
        assert process.wait(90) in (0, 143), f"The server stopped with status {process.returncode}."
    except BaseException:
        print(log.read_text()[-10_000:], file=sys.stderr)
        raise
    finally:
        process.kill()
        process.wait()
