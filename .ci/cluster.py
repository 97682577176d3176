"""A real Kubernetes API server and its etcd, on loopback. It validates and admits objects, but runs no pods."""

import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Self

from process import free_port

NAMESPACE = "models"


class Cluster:
    """Its clients get a kubeconfig of their own, so they cannot reach a cluster of the user's."""

    def __init__(self, folder: Path, programs: Path) -> None:
        self.folder, self.programs = folder, programs
        self.processes: list[subprocess.Popen[bytes]] = []
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("HELM_", "KUBE"))}
        self.environment = inherited | {"KUBECONFIG": str(folder / "kubeconfig"), "HOME": str(folder), "NO_PROXY": "*"}

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *details: object) -> None:
        for process in reversed(self.processes):
            process.kill()
            process.wait()

    def attempt(self, program: str, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [str(self.programs / program), *arguments]
        return subprocess.run(command, input=stdin, env=self.environment, capture_output=True, text=True)

    def run(self, program: str, *arguments: str, stdin: str = "") -> str:
        """What it printed, once it has succeeded with no warning from the API server."""
        done = self.attempt(program, *arguments, stdin=stdin)
        assert done.returncode == 0 and "warning:" not in done.stderr.lower(), f"{program} {arguments}: {done.stderr}"
        return done.stdout

    def get(self, kind: str, name: str) -> dict[str, Any]:
        return dict(json.loads(self.run("kubectl", "get", kind, name, "--output=json")))

    def create(self, item: dict[str, Any], *options: str) -> None:
        self.run("kubectl", "create", "--filename=-", *options, stdin=json.dumps(item))

    def _start(self) -> None:
        store, peers, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
        token, key = secrets.token_hex(), self.folder / "accounts.key"
        (self.folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        self._spawn(
            "etcd",
            f"--data-dir={self.folder}/etcd",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
        )
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={store}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            f"--cert-dir={self.folder}",
            f"--token-auth-file={self.folder}/tokens",
            "--authorization-mode=RBAC",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-account-issuer=https://127.0.0.1",
            "--service-cluster-ip-range=10.96.0.0/24",
        )
        server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": f"{self.folder}/apiserver.crt"}
        config = {
            "clusters": [{"name": "check", "cluster": server}],
            "users": [{"name": "check", "user": {"token": token}}],
            "contexts": [{"name": "check", "context": {"cluster": "check", "user": "check", "namespace": NAMESPACE}}],
            "current-context": "check",
        }
        (self.folder / "kubeconfig").touch(mode=0o600)
        (self.folder / "kubeconfig").write_text(json.dumps(config))
        deadline = time.monotonic() + 180
        while self.attempt("kubectl", "get", "--raw=/readyz").returncode != 0:
            if time.monotonic() > deadline or any(process.poll() is not None for process in self.processes):
                sys.exit(f"The cluster did not start:\n{(self.folder / 'cluster.log').read_text()[-5000:]}")
            time.sleep(1)
        standard = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE, "labels": standard}})

    def _spawn(self, program: str, *arguments: str) -> None:
        with (self.folder / "cluster.log").open("a") as log:
            command = [str(self.programs / program), *arguments]
            self.processes.append(subprocess.Popen(command, env=self.environment, stdout=log, stderr=log))
