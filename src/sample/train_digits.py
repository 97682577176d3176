"""Trains the sample digit classifier on digits that it draws, and writes models/digits/.

Needs paddlepaddle 3.3.1, which brings NumPy and Pillow.
"""

import json
import math
from pathlib import Path

import numpy as np
import paddle
from numpy.typing import NDArray
from paddle import nn
from PIL import Image, ImageDraw

ROOT = Path(__file__).resolve().parents[2]
MODEL = ROOT / "models/digits"
ANSWER = ROOT / "src/test/resources/digits-answer.json"
SIDE = 28
CANVAS = 4 * SIDE  # Drawn large and shrunk, for soft edges.
EXAMPLES, HELD_OUT, EPOCHS, BATCH = 12_000, 1_000, 3, 64
REQUEST_DIGIT = 3

CONFIG = f"""\
Global:
  model_name: digits
PreProcess:
  transform_ops:
  - ResizeImage:
      size: {SIDE}
      backend: pil
      interpolation: bilinear
  - NormalizeImage:
      scale: {1 / 255}
      mean: [0.0, 0.0, 0.0]
      std: [1.0, 1.0, 1.0]
  - ToCHWImage: null
PostProcess:
  Topk:
    topk: 3
    label_list: {[str(digit) for digit in range(10)]}
"""

Stroke = list[tuple[float, float]]
Floats = NDArray[np.float32]


def arc(x: float, y: float, width: float, height: float, start: float, end: float) -> Stroke:
    """Part of an ellipse around (x, y). Angles are degrees, clockwise from three o'clock."""
    angles = np.radians(np.linspace(start, end, 16))
    return [(x + width * math.cos(angle), y + height * math.sin(angle)) for angle in angles]


# The ways to write each digit, as pen strokes in the square from -1 to 1, with y pointing down.
HANDS: list[list[list[Stroke]]] = [
    [[arc(0, 0, 0.6, 1, 0, 360)]],
    [
        [[(0, -1), (0, 1)]],
        [[(-0.4, -0.6), (0.1, -1), (0.1, 1)]],
        [[(-0.5, -0.7), (0, -1), (0, 1)], [(-0.5, 1), (0.5, 1)]],
    ],
    [[[*arc(0, -0.5, 0.55, 0.5, 190, 400), (-0.6, 1), (0.6, 1)]]],
    [[arc(0, -0.52, 0.5, 0.48, 210, 460), arc(0, 0.47, 0.6, 0.53, 260, 510)]],
    [
        [[(0.3, 1), (0.3, -1), (-0.7, 0.4), (0.7, 0.4)]],
        [[(-0.4, -1), (-0.6, 0.2), (0.6, 0.2)], [(0.35, -0.9), (0.35, 1)]],
    ],
    [[[(0.55, -1), (-0.4, -1), *arc(-0.05, 0.38, 0.62, 0.62, 230, 500)]]],
    [[arc(0.2, 0.3, 0.8, 1.3, 290, 175), arc(0, 0.42, 0.6, 0.58, 0, 360)]],
    [[[(-0.6, -1), (0.6, -1), (-0.2, 1)]], [[(-0.6, -1), (0.6, -1), (-0.2, 1)], [(-0.3, 0), (0.6, 0)]]],
    [[arc(0, -0.54, 0.48, 0.46, 0, 360), arc(0, 0.46, 0.6, 0.54, 0, 360)]],
    [
        [arc(0, -0.42, 0.6, 0.58, 0, 360), arc(-0.2, -0.3, 0.8, 1.3, -5, 110)],
        [arc(0, -0.5, 0.55, 0.5, 0, 360), [(0.55, -0.5), (0.4, 1)]],
    ],
]


def draw(digit: int, random: np.random.RandomState) -> Floats:
    """How much ink each pixel has, from 0 to 1, for a digit that is slanted, stretched and bent at random."""
    hand = HANDS[digit][random.randint(len(HANDS[digit]))]
    linear = (np.eye(2) + random.uniform(-0.2, 0.2, (2, 2))) * random.uniform(0.52, 0.78)
    shift, phase = random.uniform(-0.13, 0.13, 2), random.uniform(0, 2 * math.pi, 2)
    canvas = Image.new("L", (CANVAS, CANVAS))
    width = random.randint(5, 16)
    for stroke in hand:
        points = np.array(stroke, dtype=float)
        points = (points + 0.08 * np.sin(2.5 * points[:, ::-1] + phase)) @ linear + shift
        ImageDraw.Draw(canvas).line(((points + 1) * CANVAS / 2).ravel().tolist(), 255, width, "curve")
    return np.asarray(canvas.reduce(CANVAS // SIDE), np.float32) / np.float32(255)


def paint(ink: Floats, random: np.random.RandomState) -> Floats:
    """An RGB picture, dark on light or light on dark, with some noise."""
    dark, light = random.uniform(-0.1, 0.35, (3, 1, 1)), random.uniform(0.65, 1.1, (3, 1, 1))
    paper, pen = (dark, light) if random.randint(2) else (light, dark)
    noise = random.normal(0, random.uniform(0, 0.06), (3, SIDE, SIDE))
    return np.asarray(np.clip(paper + (pen - paper) * ink + noise, 0, 1), np.float32)


def examples(count: int, random: np.random.RandomState) -> tuple[Floats, NDArray[np.int64]]:
    labels = random.randint(0, 10, count).astype(np.int64)
    return np.stack([paint(draw(label, random), random) for label in labels]), labels


def stage(channels_in: int, channels_out: int) -> list[nn.Layer]:
    return [
        nn.Conv2D(channels_in, channels_out, 3, padding=1, bias_attr=False),
        nn.BatchNorm2D(channels_out),
        nn.ReLU(),
        nn.MaxPool2D(2),
    ]


def train(random: np.random.RandomState) -> nn.Layer:
    net = nn.Sequential(*stage(3, 12), *stage(12, 24), *stage(24, 48), nn.Flatten(), nn.Linear(48 * 3 * 3, 10))
    pictures, labels = examples(EXAMPLES, random)
    rate = paddle.optimizer.lr.CosineAnnealingDecay(3e-3, EPOCHS * (EXAMPLES // BATCH))
    optimizer = paddle.optimizer.Adam(rate, parameters=net.parameters())
    for _ in range(EPOCHS):
        for rows in np.array_split(random.permutation(EXAMPLES), EXAMPLES // BATCH):
            logits = net(paddle.to_tensor(pictures[rows]))
            nn.functional.cross_entropy(logits, paddle.to_tensor(labels[rows])).backward()
            optimizer.step()
            optimizer.clear_grad()
            rate.step()
    return net


def tensor(name: str, shape: tuple[int, ...], data: list[float]) -> dict[str, object]:
    return {"name": name, "datatype": "FP32", "shape": shape, "data": data}


def write_request(random: np.random.RandomState) -> None:
    """Writes a request for one digit, and the answer that the saved model gives to it in Paddle Inference."""
    picture = np.tile(draw(REQUEST_DIGIT, random).astype(float).round(1), (1, 3, 1, 1))
    pixels = [int(value) if value.is_integer() else value for value in picture.ravel().tolist()]
    request = {"inputs": [tensor("image", picture.shape, pixels)]}
    (MODEL / "request.json").write_text(json.dumps(request, separators=(",", ":")) + "\n")

    config = paddle.inference.Config(str(MODEL / "inference.json"), str(MODEL / "inference.pdiparams"))
    config.switch_ir_optim(False)
    config.disable_glog_info()
    predictor = paddle.inference.create_predictor(config)
    predictor.get_input_handle("image").copy_from_cpu(picture.astype(np.float32))
    predictor.run()
    (name,) = predictor.get_output_names()
    scores = predictor.get_output_handle(name).copy_to_cpu()
    assert scores.argmax() == REQUEST_DIGIT, scores
    ANSWER.write_text(json.dumps({"outputs": [tensor(name, scores.shape, scores.ravel().tolist())]}) + "\n")


def main() -> None:
    paddle.seed(1)
    random = np.random.RandomState(1)
    classifier = nn.Sequential(train(random), nn.Softmax())
    classifier.eval()
    pictures, labels = examples(HELD_OUT, random)
    right = classifier(paddle.to_tensor(pictures)).numpy().argmax(1) == labels
    print(f"{right.sum()} of {HELD_OUT} new digits are read rightly")

    image = paddle.static.InputSpec([-1, 3, SIDE, SIDE], "float32", "image")
    paddle.jit.save(classifier, str(MODEL / "inference"), [image])
    (MODEL / "inference.pdiparams.info").unlink(missing_ok=True)
    (MODEL / "inference.yml").write_text(CONFIG)
    write_request(random)


if __name__ == "__main__":
    main()
