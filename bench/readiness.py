"""Restarts a real server that has one model stored, and times its start, its first request and its steady ones."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import casefile

import report
import workspace
from worker import Load

sys.path.insert(0, str(workspace.ROOT / ".ci"))
from server import Server

DATATYPES = {"float32": "FP32", "int64": "INT64"}
STEADY_SECONDS = 3


def binary_request(case: casefile.Case) -> tuple[bytes, dict[str, str]]:
    inputs = Load.recorded(case, 1).inputs
    entries = [
        {
            "name": name,
            "shape": array.shape,
            "datatype": DATATYPES[array.dtype.name],
            "parameters": {"binary_data_size": array.nbytes},
        }
        for name, array in inputs.items()
    ]
    head = json.dumps({"inputs": entries, "parameters": {"binary_data_output": True}}).encode()
    body = head + b"".join(array.tobytes() for array in inputs.values())
    return body, {"Inference-Header-Content-Length": str(len(head))}


def measure(model: str) -> str:
    body, headers = binary_request(casefile.Case(workspace.case_folder(model, workspace.LEGACY)))
    program = workspace.program_file(model, workspace.LEGACY)
    times: list[float] = []
    with tempfile.TemporaryDirectory(dir=workspace.WORK) as folder:
        with Server(Path(folder)) as server:
            server.upload("model", [program, program.with_suffix(".pdiparams")])
        began = time.perf_counter()
        with Server(Path(folder)) as server:
            ready = time.perf_counter() - began
            connection = server.connect()
            while sum(times) < STEADY_SECONDS:
                start = time.perf_counter()
                connection.request("POST", "/v2/models/model/infer", body, headers)
                reply = connection.getresponse()
                answer = reply.read()
                times.append(time.perf_counter() - start)
                assert reply.status == 200, answer[:500]
    first, steady = times[0] * 1000, statistics.median(times[len(times) // 2 :]) * 1000
    return f"| {report.MODELS[model]} | {ready:.1f} s | {first:.1f} ms | {steady:.1f} ms | {first / steady:.1f} |"


if __name__ == "__main__":
    print("| Model | Start to ready | First request | Steady | Ratio |\n| --- | ---: | ---: | ---: | ---: |")
    for name in sys.argv[1:] or report.MODELS:
        print(measure(name), flush=True)
