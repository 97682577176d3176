"""Writes the serving benchmark's perceptron, as a conformance case and as ONNX. It runs under Paddle 2."""

import tempfile
from pathlib import Path

import numpy as np
import oracle
import paddle
import paddle2onnx
from paddle import nn

import export
import workspace


def main() -> None:
    paddle.seed(0)
    net = nn.Sequential(nn.Linear(64, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 10))
    net.eval()
    with tempfile.TemporaryDirectory(dir=workspace.WORK) as scratch:
        paddle.jit.save(net, f"{scratch}/inference", [paddle.static.InputSpec([-1, 64], "float32", "x")])
        files = [Path(scratch, "inference.pdmodel"), Path(scratch, "inference.pdiparams")]
        saved = oracle.Saved(files[0])
        recording = oracle.Recording(workspace.case_folder("perceptron", workspace.LEGACY), whole=True, ops=saved.ops)
        inputs = {"x": np.random.default_rng(0).standard_normal((1, 64), np.float32)}
        recording.add(saved, inputs, saved.outputs, export.TOLERANCE)
        recording.write(files)
        paddle2onnx.export(*map(str, files), str(workspace.onnx_file("perceptron")), export.ONNX_OPSET, verbose=False)


if __name__ == "__main__":
    main()
