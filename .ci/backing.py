"""PostgreSQL and SeaweedFS on loopback, for a check to start, kill and start again."""

import http.client
import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from process import fetch, free_port

PASSWORD = "password-of-the-database"
SECRET_KEY = "secret-of-the-store"


def wait_for(what: str, holds: Callable[[], object], seconds: float = 300) -> float:
    """Returns how long it took."""
    start = time.monotonic()
    while not holds():
        assert time.monotonic() - start < seconds, f"Waited in vain for {what}."
        time.sleep(0.05)
    return time.monotonic() - start


class Service:
    def __init__(self, command: list[str], log: Path, user: str | None, stop_signal: signal.Signals) -> None:
        self.command, self.log, self.user, self.stop_signal = command, log, user, stop_signal
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, user=self.user, cwd=self.log.parent)

    def kill(self) -> None:
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def require_running(self) -> None:
        assert self.process.poll() is None, self.log.read_text()[-5000:]


class Database(Service):
    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs, self.port = programs, str(free_port())
        folder.mkdir()
        (folder / "password").write_text(PASSWORD)
        user = "nobody" if os.getuid() == 0 else None  # PostgreSQL refuses to run as root.
        if user:
            folder.parent.chmod(0o711)
            shutil.chown(folder, user)
        init = [str(programs / "initdb"), "--no-sync", "--no-locale", "-EUTF8", "-Upaddock", "-Ascram-sha-256"]
        subprocess.run(
            [*init, "--pwfile=password", "data"], check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL
        )
        command = [str(programs / "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        super().__init__(command, folder / "log", user, signal.SIGQUIT)

    def run(self, statement: str, database: str = "postgres") -> bool:
        self.require_running()
        command = [
            str(self.programs / "psql"),
            "-X",
            "-h127.0.0.1",
            f"-p{self.port}",
            "-Upaddock",
            "-c",
            statement,
            database,
        ]
        done = subprocess.run(command, env=os.environ | {"PGPASSWORD": PASSWORD}, capture_output=True, check=False)
        return done.returncode == 0

    def create(self, name: str) -> dict[str, str]:
        """A new database, as Paddock's environment."""
        wait_for("PostgreSQL", lambda: self.run(f"CREATE DATABASE {name}"))
        return {
            "PADDOCK_DATABASE_URL": f"jdbc:postgresql://127.0.0.1:{self.port}/{name}",
            "PADDOCK_DATABASE_USERNAME": "paddock",
            "PADDOCK_DATABASE_PASSWORD": PASSWORD,
        }


class Store(Service):
    def __init__(self, programs: Path, folder: Path) -> None:
        folder.mkdir()
        keys = [{"accessKey": "paddock-key", "secretKey": SECRET_KEY}]
        identity = {"name": "paddock", "credentials": keys, "actions": ["Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("master", "volume", "filer", "s3")
        self.ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
        command = [str(programs / "weed"), "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
        command += ["-master.telemetry=false", "-master.electionTimeout=1s", "-master.volumeSizeLimitMB=256"]
        command += ["-volume.max=32", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]
        command += ["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]
        command += [f"-{name}={port}" for name, port in self.ports.items()]
        super().__init__(command, folder / "log", None, signal.SIGKILL)

    def wait(self) -> None:
        """Until it takes a file, which also makes the bucket."""
        wait_for("SeaweedFS", lambda: self.takes_a_file() and fetch(self.ports["s3.port"], "/status")[0] == 200)

    def takes_a_file(self) -> bool:
        self.require_running()
        connection = http.client.HTTPConnection("127.0.0.1", self.ports["filer.port"], timeout=120)
        try:
            connection.request("PUT", "/buckets/models/probe", bytes(10_000))
            return connection.getresponse().status == 201
        except ConnectionError:
            return False
        finally:
            connection.close()

    def holds(self, prefix: str, sha256: str) -> bool:
        return fetch(self.ports["filer.port"], f"/buckets/models/{prefix}/files/{sha256}?metadata=true")[0] == 200

    def environment(self, prefix: str) -> dict[str, str]:
        return {
            "PADDOCK_STORAGE_S3_BUCKET": "models",
            "PADDOCK_STORAGE_S3_PREFIX": prefix,
            "PADDOCK_STORAGE_S3_ENDPOINT": f"http://127.0.0.1:{self.ports['s3.port']}",
            "PADDOCK_STORAGE_S3_REGION": "us-east-1",
            "PADDOCK_STORAGE_S3_PATHSTYLE": "true",
            "PADDOCK_STORAGE_S3_ACCESSKEY": "paddock-key",
            "PADDOCK_STORAGE_S3_SECRETKEY": SECRET_KEY,
        }
