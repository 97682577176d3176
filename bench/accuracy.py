"""Uploads ResNet-50 and MiniLM to a real server in both formats, and checks what they make of real inputs."""

import argparse
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import casefile
import httpx
import numpy as np
import oracle
from numpy.typing import NDArray
from PIL import Image, ImageOps

import samples
import workspace

START_SECONDS = 600  # The launcher may have to build first.
TOLERANCE = 1e-3


@contextmanager
def server() -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (
        tempfile.TemporaryDirectory(dir=workspace.WORK) as data,
        (workspace.WORK / "server.log").open("w") as log,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
    ):
        flags = ["--server.address=127.0.0.1", f"--server.port={port}", f"--paddock.data={data}"]
        flags.append("--paddock.grpc.port=0")
        with subprocess.Popen([workspace.ROOT / "paddock", "serve", *flags], stdout=log, stderr=log) as process:
            try:
                deadline = time.monotonic() + START_SECONDS
                while not is_ready(client):
                    if process.poll() is not None or time.monotonic() > deadline:
                        sys.exit(f"The server did not start. See {log.name}.")
                    time.sleep(0.5)
                yield client
            finally:
                process.terminate()


def is_ready(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/v2/health/ready").is_success
    return False


def accepted(reply: httpx.Response) -> httpx.Response:
    if not reply.is_success:
        sys.exit(f"{reply.url.path}: {reply.status_code} {reply.text}")
    return reply


def serve(client: httpx.Client, model: str, writer: str, inputs: samples.Arrays) -> NDArray[np.float32]:
    """Uploads the model as a new version, and returns its first output."""
    files = casefile.Case(workspace.case_folder(model, writer)).model_files()
    upload = client.post(f"/api/models/{model}/versions", files=[("file", file) for file in files.items()])
    version = accepted(upload).json()["version"]
    tensors = [
        {"name": name, "datatype": casefile.DATATYPE[array.dtype], "shape": array.shape, "data": array.ravel().tolist()}
        for name, array in inputs.items()
    ]
    reply = client.post(f"/v2/models/{model}/versions/{version}/infer", json={"inputs": tensors})
    output = accepted(reply).json()["outputs"][0]
    return np.array(output["data"], np.float32).reshape(output["shape"])


def photograph(file: Path) -> samples.Arrays:
    with Image.open(file) as picture:
        square = ImageOps.fit(picture.convert("RGB"), (224, 224), Image.Resampling.BICUBIC, bleed=0.025)
    return {"x": samples.normalised(square, samples.IMAGENET_MEAN, samples.IMAGENET_STD)}


def checks(client: httpx.Client, picture: samples.Arrays, expected_class: int) -> Iterator[tuple[bool, str]]:
    for model, inputs in [("resnet50", picture), ("minilm", samples.tokens(samples.SENTENCES))]:
        (paddles,) = oracle.Saved(workspace.program_file(model, workspace.PIR))(inputs)
        for writer in workspace.PIR, workspace.LEGACY:
            ours = serve(client, model, writer, inputs)
            error = casefile.error(ours, paddles) if ours.shape == paddles.shape else np.inf
            yield error <= TOLERANCE, f"{model}.{writer}: differs from Paddle by {error:.1e}, allowed {TOLERANCE:.0e}"
            if model == "resnet50":
                yield ours.argmax() == expected_class, f"{model}.{writer}: class {ours.argmax()}"
            else:
                nearest = (ours @ ours.T - 2 * np.eye(len(ours))).argmax(1).tolist()
                paired = nearest == [number ^ 1 for number in range(len(ours))]
                yield paired, f"{model}.{writer}: the sentence nearest to each is {nearest}"


def main() -> int:
    parser = argparse.ArgumentParser("bench/accuracy", description=__doc__)
    parser.add_argument("photograph", type=Path)
    parser.add_argument("expected_class", type=int, help="what it shows, as an ImageNet-1k index: 985 is a daisy")
    options = parser.parse_args()
    picture = photograph(options.photograph)
    outcomes = []
    with server() as client:
        for passed, words in checks(client, picture, options.expected_class):
            print("ok  " if passed else "FAIL", words)
            outcomes.append(bool(passed))
    print(f"{outcomes.count(True)} passed, {outcomes.count(False)} failed")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
