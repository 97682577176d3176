"""Drives a real server with tritonclient, kserve and perf_analyzer."""

import argparse
import asyncio
import csv
import json
import queue
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import tritonclient.grpc
import tritonclient.grpc.aio
import tritonclient.http
import tritonclient.http.aio
from digits import DIGITS, IMAGE, OUTPUT, assert_scores
from numpy.typing import NDArray
from server import PATIENCE_SECONDS, ROOT, Server
from tritonclient.utils import InferenceServerException

# Each datatype, with its tag in a program, its name in Paddle and its NumPy type.
TYPES: dict[str, tuple[str, str, Any]] = {
    "BOOL": ("bool", "bool", np.bool_),
    "UINT8": ("ui8", "uint8", np.uint8),
    "INT8": ("i8", "int8", np.int8),
    "INT16": ("i16", "int16", np.int16),
    "INT32": ("i32", "int32", np.int32),
    "INT64": ("i64", "int64", np.int64),
    "FP16": ("f16", "float16", np.float16),
    "BF16": ("bf16", "bfloat16", ml_dtypes.bfloat16),
    "FP32": ("f32", "float32", np.float32),
    "FP64": ("f64", "float64", np.float64),
}


def echo_program(datatype: str, shape: list[int]) -> bytes:
    """A PIR program whose output y is its input x."""
    tag, name, _ = TYPES[datatype]
    declared = {"#": "0.t_dtensor", "D": [{"#": f"0.t_{tag}"}, shape, "NCHW", [], 0]}

    def attribute(key: str, kind: str, value: object) -> dict[str, object]:
        return {"N": key, "AT": {"#": kind, "D": value}}

    fed = [
        attribute("name", "0.a_str", "x"),
        attribute("shape", "1.a_intarray", shape),
        attribute("dtype", "1.a_dtype", name),
    ]
    fetched = [attribute("name", "0.a_str", "y"), attribute("col", "0.a_i32", 0)]
    operators = [
        {"#": "1.data", "A": fed, "I": [], "O": [{"%": 1, "TT": declared}]},
        {"#": "1.fetch", "A": fetched, "I": [{"%": 1}], "O": [{"%": 2, "TT": declared}]},
    ]
    region = {"#": "region_0", "blocks": [{"#": "block_0", "args": [], "ops": operators}]}
    header = {"magic": "pir", "trainable": True, "version": 1}
    return json.dumps({"base_code": header, "program": {"regions": [region]}}).encode()


def extremes(datatype: str) -> NDArray[Any]:
    kind = TYPES[datatype][2]
    if datatype == "BOOL":
        return np.array([True, False])
    if np.issubdtype(kind, np.integer):
        return np.array([np.iinfo(kind).min, np.iinfo(kind).max, np.iinfo(kind).max - 1], kind)
    limits = ml_dtypes.finfo(kind)
    return np.array([limits.min, limits.smallest_subnormal, 0.1, -0.0, np.inf, -np.inf, np.nan], kind)


def assert_same(actual: NDArray[Any], expected: NDArray[Any]) -> None:
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), (actual.shape, actual.dtype)
    assert actual.tobytes() == expected.tobytes(), (actual, expected)


def assert_refused(call: Callable[[], object], words: str) -> None:
    try:
        call()
    except InferenceServerException as refusal:
        assert words in refusal.message(), refusal
    else:
        raise AssertionError(f"There was no refusal with {words!r}.")


class Triton:
    """One of tritonclient's transports. Its modules are alike, but share no types."""

    def __init__(self, grpc: bool, port: int) -> None:
        self.grpc, self.address = grpc, f"127.0.0.1:{port}"
        self.api: Any = tritonclient.grpc if grpc else tritonclient.http
        self.client = self.api.InferenceServerClient(self.address)

    def inputs(
        self, array: NDArray[Any] = IMAGE, name: str = "image", datatype: str = "FP32", **how: bool
    ) -> list[Any]:
        return [self.api.InferInput(name, list(array.shape), datatype).set_data_from_numpy(array, **how)]

    def describes(self) -> None:
        client, as_json = self.client, {"as_json": True} if self.grpc else {}
        assert client.is_server_live() and client.is_server_ready()
        assert client.is_model_ready("digits", "1") and not client.is_model_ready("absent")
        assert "classification" in client.get_server_metadata(**as_json)["extensions"]
        assert list(map(int, client.get_model_metadata("digits", **as_json)["inputs"][0]["shape"])) == [-1, 3, 28, 28]
        config = client.get_model_config("digits", **as_json)
        config = config["config"] if self.grpc else config
        assert config["max_batch_size"] > 0 and config["input"][0]["data_type"] == "TYPE_FP32"
        assert list(map(int, config["output"][0]["dims"])) == [10]

        def rows() -> int:
            return int(client.get_inference_statistics("digits", **as_json)["model_stats"][0].get("inference_count", 0))

        before = rows()
        client.infer("digits", self.inputs(np.concatenate([IMAGE] * 3)))
        assert rows() == before + 3

    def infers(self) -> None:
        infer = partial(self.client.infer, "digits", self.inputs())
        assert_scores(infer(model_version="1", request_id="a", priority=1, timeout=30_000_000).as_numpy(OUTPUT))
        for coding in "gzip", "deflate":
            options = ["compression"] if self.grpc else ["request_compression", "response_compression"]
            assert_scores(infer(**{f"{option}_algorithm": coding for option in options}).as_numpy(OUTPUT))
        classes = infer(outputs=[self.api.InferRequestedOutput(OUTPUT, class_count=2)]).as_numpy(OUTPUT)
        assert classes.tolist() == [[b"0.983679:3:3", b"0.005002:5:5"]], classes
        assert_refused(lambda: self.client.infer("absent", self.inputs()), "no model 'absent'")
        assert_refused(lambda: self.client.infer("digits", self.inputs(IMAGE[0])), "shape [3, 28, 28]")

    def loads(self) -> None:
        client = self.client
        files = {f"file:1/{file.name}": file.read_bytes() for file in DIGITS.glob("inference.*")}
        client.load_model("sent", config='{"backend": "paddle"}', files=files)
        client.unload_model("sent")
        assert not client.is_model_ready("sent")
        index = client.get_model_repository_index(**({"as_json": True} if self.grpc else {}))
        states = {entry["name"]: entry["state"] for entry in (index["models"] if self.grpc else index)}
        assert (states["digits"], states["sent"]) == ("READY", "UNAVAILABLE"), states
        client.load_model("sent")
        assert_scores(client.infer("sent", self.inputs()).as_numpy(OUTPUT))

    def carries_every_datatype(self) -> None:
        large = np.random.default_rng(0).standard_normal(3 << 20, np.float32)
        cases = [(datatype, extremes(datatype)) for datatype in TYPES]
        for datatype, array in [*cases, ("FP32", large), ("INT64", np.zeros(0, np.int64)), ("FP64", np.array(0.1))]:
            program = echo_program(datatype, [-1] * array.ndim)
            self.client.load_model("echo", config="{}", files={"file:1/echo.json": program})
            assert_same(self.client.infer("echo", self.inputs(array, "x", datatype)).as_numpy("y"), array)
            # The client itself refuses BF16 in JSON.
            if not self.grpc and datatype != "BF16":
                outputs = [self.api.InferRequestedOutput("y", binary_data=False)]
                reply = self.client.infer("echo", self.inputs(array, "x", datatype, binary_data=False), outputs=outputs)
                assert_same(reply.as_numpy("y"), array)

    def overlaps_requests(self) -> None:
        if not self.grpc:
            with self.api.InferenceServerClient(self.address, concurrency=8) as pooled:
                for call in [pooled.async_infer("digits", self.inputs()) for _ in range(32)]:
                    assert_scores(call.get_result().as_numpy(OUTPUT))
            return
        replies: queue.Queue[Any] = queue.Queue()

        def keep(result: object, error: object) -> None:
            replies.put(error or result)

        self.client.async_infer("digits", self.inputs(), keep)
        assert_scores(replies.get(timeout=PATIENCE_SECONDS).as_numpy(OUTPUT))
        self.client.start_stream(keep)
        for i in range(500):
            self.client.async_stream_infer("absent" if i == 7 else "digits", self.inputs(), request_id=str(i))
        for i in range(500):
            reply = replies.get(timeout=PATIENCE_SECONDS)
            if i == 7:
                assert "no model 'absent'" in reply.message()
            else:
                assert reply.get_response().id == str(i)
                assert_scores(reply.as_numpy(OUTPUT))
        self.client.stop_stream()

    async def awaits(self) -> None:
        async with self.api.aio.InferenceServerClient(self.address) as client:
            assert await client.is_server_ready() and await client.is_model_ready("digits")
            for reply in await asyncio.gather(*[client.infer("digits", self.inputs()) for _ in range(32)]):
                assert_scores(reply.as_numpy(OUTPUT))


def check_analyzer(command: list[str], server: Server, report: Path, full: bool) -> None:
    """Only that it measures something. A busy machine's figures never settle, so any spread counts as stable."""
    rest, grpc = ["-u", f"127.0.0.1:{server.port}"], ["-i", "grpc", "-u", f"127.0.0.1:{server.grpc_port}"]
    modes = [rest, grpc, [*grpc, "--streaming", "--async"]]
    if full:
        modes += [[*rest, "--async"], [*rest, "--input-tensor-format", "json", "--output-tensor-format", "json"]]
    for mode in modes:
        report.unlink(missing_ok=True)
        options = ["-m", "digits", "-b", "2", "--concurrency-range", "2", "-f", str(report), "-s", "9999"]
        options += ["--measurement-mode", "count_windows", "--measurement-request-count", "20"]
        run = subprocess.run([*command, *options, *mode], capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert run.returncode == 0 and "Successful request count" in run.stdout, run.stdout + run.stderr
        (row,) = csv.DictReader(report.read_text().splitlines())
        assert float(row["Inferences/Second"]) > 0 and float(row["Server Compute Infer"]) > 0, row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("analyzer", nargs="*", help="the command that runs perf_analyzer")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        server.upload("digits", sorted(DIGITS.glob("inference.*")))
        for triton in Triton(False, server.port), Triton(True, server.grpc_port):
            with triton.client:
                triton.describes()
                triton.infers()
                triton.loads()
                triton.carries_every_datatype()
                triton.overlaps_requests()
            asyncio.run(triton.awaits())
            print(f"{triton.api.__name__} works.", flush=True)
        # The two packages define the same protobuf names, so they cannot share a process.
        ports = [str(server.port), str(server.grpc_port)]
        subprocess.run([sys.executable, ROOT / ".ci/kserve_clients.py", *ports], check=True)
        print("kserve works.", flush=True)
        if arguments.analyzer:
            check_analyzer(arguments.analyzer, server, Path(folder) / "report.csv", arguments.full)
        print("perf_analyzer works." if arguments.analyzer else "perf_analyzer cannot run here, and was skipped.")


if __name__ == "__main__":
    main()
