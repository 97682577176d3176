"""Writes ResNet-50 and BERT-base into a folder, as conformance cases whose weights are drawn from seeds."""

import math
import sys
import tempfile
from pathlib import Path
from typing import Any

import casefile
import oracle
import paddle
from paddle import nn

WIDTH, HEADS, LAYERS, VOCABULARY, POSITIONS = 768, 12, 12, 30522, 512
# Rounding adds up through a deep network, so this is wider than the recorder's default for one operator.
TOLERANCE = 1e-3

Entry = dict[str, Any]


class Bert(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(VOCABULARY, WIDTH)
        self.positions = nn.Embedding(POSITIONS, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, 0, "gelu"), LAYERS)
        self.pooler = nn.Linear(WIDTH, WIDTH)

    def forward(self, ids: paddle.Tensor) -> paddle.Tensor:
        places = paddle.cumsum(paddle.ones_like(ids), axis=1) - 1
        tokens = self.encoder(self.norm(self.words(ids) + self.positions(places)))
        return paddle.tanh(self.pooler(tokens[:, 0]))


def drawn(seed: int, datatype: str, shape: list[int], low: float, high: float) -> Entry:
    return {"datatype": datatype, "shape": shape, "seed": seed, "low": low, "high": high}


def weight_range(name: str, shape: list[int]) -> tuple[float, float]:
    """Ranges that keep activations near 1, so that float16 holds them."""
    if len(shape) > 1:
        limit = math.sqrt(3 / (shape[0] if len(shape) == 2 else math.prod(shape[1:])))
        return -limit, limit
    return (0.5, 1.5) if name.endswith(("weight", "_variance")) else (-0.1, 0.1)


def record(folder: Path, net: nn.Layer, spec: paddle.static.InputSpec, sample: Entry) -> None:
    weights = {}
    for seed, (name, parameter) in enumerate(net.state_dict().items()):
        shape = list(parameter.shape)
        weights[parameter.name] = drawn(seed, "FP32", shape, *weight_range(name, shape))
        parameter.set_value(casefile.seeded(weights[parameter.name]))
    net.eval()
    with tempfile.TemporaryDirectory() as scratch:
        paddle.jit.save(net, f"{scratch}/inference", [spec])
        saved = oracle.Saved(f"{scratch}/inference.json")
        recording = oracle.Recording(folder, whole=True, ops=saved.ops)
        tensors = recording.entries(dict(sorted(weights.items())))
        recording.facts["weights"] = {"file": "inference.pdiparams", "tensors": tensors}
        recording.add(saved, {spec.name: sample}, saved.outputs, TOLERANCE)
        recording.write([saved.path])
    paddle.disable_static()


def main() -> None:
    folder = Path(sys.argv[1])
    picture = paddle.static.InputSpec([-1, 3, -1, -1], "float32", "x")
    record(folder / "resnet50", paddle.vision.models.resnet50(), picture, drawn(0, "FP32", [2, 3, 32, 32], -1, 1))
    ids = paddle.static.InputSpec([-1, -1], "int64", "ids")
    record(folder / "bert", Bert(), ids, drawn(0, "INT64", [2, 8], 0, VOCABULARY))


if __name__ == "__main__":
    main()
