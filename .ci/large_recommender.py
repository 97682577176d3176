"""Serves a generated recommender with many inputs and one huge embedding table, and checks its answer.

Each input is a batch of sequences of ids. The model sums the table's rows over each sequence, and joins the sums.
"""

import argparse
import json
import struct
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from server import Server

WIDTH = 16
BATCH = 3
ROWS_AT_ONCE = 1 << 20


def table_rows(ids: NDArray[np.int64]) -> NDArray[np.float32]:
    """Small whole numbers, which add up exactly, and which together tell every row from every other."""
    return (ids[:, None] % (2001 + 2 * np.arange(WIDTH))).astype(np.float32)


def tensor(kind: str, *shape: int) -> dict[str, Any]:
    return {"#": "0.t_dtensor", "D": [{"#": f"0.t_{kind}"}, shape, "NCHW", [], 0]}


def program(inputs: int, rows: int) -> dict[str, Any]:
    table = {"%": 1, "TT": tensor("f32", rows, WIDTH)}
    ops: list[dict[str, Any]] = [{"#": "p", "A": [0, 1, 1, "table"], "O": table, "OA": [1, 0, 1]}]

    def add(name: str, operands: list[int], result: dict[str, Any], /, **attributes: tuple[str, object]) -> int:
        ops.append(
            {
                "#": name,
                "A": [{"AT": {"#": kind, "D": data}, "N": key} for key, (kind, data) in attributes.items()],
                "I": [{"%": operand} for operand in operands],
                "O": [{"%": len(ops) + 1, "TT": result}],
                "OA": [],
            }
        )
        return len(ops)

    vectors, joined = tensor("f32", -1, WIDTH), tensor("f32", -1, inputs * WIDTH)
    sums = []
    for slot in range(inputs):
        name, shape, dtype = ("0.a_str", f"slot{slot}"), ("1.a_intarray", [-1]), ("1.a_dtype", "int64")
        ids = add("1.data", [], tensor("i64", -1), name=name, shape=shape, dtype=dtype)
        found = add("1.embedding", [ids, 1], vectors, padding_idx=("0.a_i64", -1))
        sums.append(add("1.sequence_pool", [found], vectors, pooltype=("0.a_str", "SUM")))
    parts = add("0.combine", sums, {"#": "0.t_vec", "D": [vectors] * inputs})
    one, shape, dtype = ("0.a_f64", 1.0), ("1.a_intarray", [1]), ("1.a_dtype", "int32")
    axis = add("1.full", [], tensor("i32", 1), value=one, shape=shape, dtype=dtype)
    add("1.fetch", [add("1.concat", [parts, axis], joined)], joined, name=("0.a_str", "y"), col=("0.a_i32", 0))
    return {
        "base_code": {"magic": "pir", "trainable": True, "version": 4},
        "program": {"regions": [{"#": "region_0", "blocks": [{"#": "block_0", "args": [], "ops": ops}]}]},
    }


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def write_model(folder: Path, inputs: int, rows: int) -> list[Path]:
    files = [folder / "inference.json", folder / "inference.pdiparams"]
    files[0].write_text(json.dumps(program(inputs, rows)))
    # A TensorDesc message: float32, then two sizes.
    description = b"\x08\x05\x10" + varint(rows) + b"\x10" + varint(WIDTH)
    with files[1].open("wb") as out:
        out.write(struct.pack("<IQIi", 0, 0, 0, len(description)) + description)
        for first in range(0, rows, ROWS_AT_ONCE):
            table_rows(np.arange(first, min(first + ROWS_AT_ONCE, rows))).tofile(out)
    return files


def check(server: Server, inputs: int, rows: int) -> None:
    random = np.random.default_rng(0)
    sent, sums = [], []
    for slot in range(inputs):
        # Some sequences are empty, and the table's last row is always among the ids.
        offsets = np.cumsum([0, *random.integers(0, 4, BATCH - 1), 2])
        ids = np.append(random.integers(0, rows, offsets[-1] - 1), rows - 1)
        for name, data in {f"slot{slot}": ids, f"slot{slot}.lod": offsets}.items():
            sent.append({"name": name, "datatype": "INT64", "shape": [len(data)], "data": data.tolist()})
        sums.append([table_rows(part).sum(axis=0) for part in np.split(ids, offsets[1:-1])])
    answer = server.call(200, "POST", "/v2/models/recommender/infer", json.dumps({"inputs": sent}).encode())
    (output,) = answer["outputs"]
    np.testing.assert_array_equal(np.reshape(output["data"], output["shape"]), np.concatenate(sums, axis=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, required=True)
    parser.add_argument("--megabytes", type=int, required=True)
    options = parser.parse_args()
    rows = options.megabytes * 10**6 // (4 * WIDTH)
    with tempfile.TemporaryDirectory() as name, Server(Path(name)) as server:
        server.upload("recommender", write_model(Path(name), options.inputs, rows))
        check(server, options.inputs, rows)
    print(f"A recommender with {options.inputs} inputs and a table of {options.megabytes} MB answers rightly.")


if __name__ == "__main__":
    main()
