"""Serves a generated model of a given size, and checks its answer and the server's peak resident memory (Linux).

The model is a chain of matrix products. Each matrix rotates its input by one place, so the answer is known.
"""

import argparse
import json
import re
import struct
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from server import Server

WIDTH = 5000
LAYER_MEGABYTES = WIDTH * WIDTH * 4 // 10**6


def value(number: int, shape: list[int]) -> dict[str, Any]:
    return {"%": number, "TT": {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, shape, "NCHW", [], 0]}}


def operator(name: str, operands: list[int], result: int, /, **attributes: tuple[str, object]) -> dict[str, Any]:
    return {
        "#": name,
        "A": [{"AT": {"#": kind, "D": data}, "N": key} for key, (kind, data) in attributes.items()],
        "I": [{"%": operand} for operand in operands],
        "O": [value(result, [-1, WIDTH])],
        "OA": [],
    }


def program(layers: int) -> dict[str, Any]:
    ops: list[dict[str, Any]] = [
        {"#": "p", "A": [0, 1, 1, f"w_{n:04}"], "O": value(n, [WIDTH, WIDTH]), "OA": [1, 0, 1]}
        for n in range(1, layers + 1)
    ]
    x, plain = layers + 1, ("0.a_bool", False)
    shape, dtype = ("1.a_intarray", [-1, WIDTH]), ("1.a_dtype", "float32")
    ops.append(operator("1.data", [], x, name=("0.a_str", "x"), shape=shape, dtype=dtype))
    ops += [
        operator("1.matmul", [x + n, n + 1], x + n + 1, transpose_x=plain, transpose_y=plain) for n in range(layers)
    ]
    ops.append(operator("1.fetch", [x + layers], x + layers + 1, name=("0.a_str", "y"), col=("0.a_i32", 0)))
    block = {"#": "block_0", "args": [], "ops": ops}
    return {
        "base_code": {"magic": "pir", "trainable": True, "version": 4},
        "program": {"regions": [{"#": "region_0", "blocks": [block]}]},
    }


def write_model(folder: Path, layers: int) -> list[Path]:
    files = [folder / "inference.json", folder / "inference.pdiparams"]
    files[0].write_text(json.dumps(program(layers)))
    # A TensorDesc message: float32, then two sizes, each a varint of two bytes.
    description = bytes([0x08, 5, *[0x10, WIDTH & 0x7F | 0x80, WIDTH >> 7] * 2])
    rotation = np.roll(np.eye(WIDTH, dtype=np.float32), 1, axis=1)
    with files[1].open("wb") as out:
        for layer in range(layers):
            out.write(struct.pack("<IQIi", 0, 0, 0, len(description)) + description)
            # It meets a zero in the input and only keeps the matrices from being equal, and so shared.
            weights = rotation.copy()
            weights[layer, 0] = layer + 2
            weights.tofile(out)
    return files


def check(server: Server, layers: int, when: str, most_resident: int) -> None:
    x = np.arange(WIDTH, dtype=np.float32)
    request = {"inputs": [{"name": "x", "datatype": "FP32", "shape": [1, WIDTH], "data": x.tolist()}]}
    answer = server.call(200, "POST", "/v2/models/large/infer", json.dumps(request).encode())
    np.testing.assert_array_equal(answer["outputs"][0]["data"], np.roll(x, layers))
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{server.process.pid}/status").read_text())
    assert found
    peak = int(found[1]) * 1024 // 10**6
    print(f"A model of {layers * LAYER_MEGABYTES} MB, {when}: at most {peak} MB resident.", flush=True)
    assert peak <= most_resident, f"The limit is {most_resident} MB."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, required=True)
    parser.add_argument("--most-resident", type=int, required=True, metavar="MEGABYTES")
    options = parser.parse_args()
    layers = options.megabytes // LAYER_MEGABYTES
    with tempfile.TemporaryDirectory() as name:
        with Server(Path(name)) as server:
            server.upload("large", write_model(Path(name), layers))
            check(server, layers, "uploaded", options.most_resident)
        with Server(Path(name)) as server:
            check(server, layers, "after a restart", options.most_resident)


if __name__ == "__main__":
    main()
