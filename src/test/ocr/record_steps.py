"""Records what PaddleX's own OCR steps make of drawn maps and pictures. Needs requirements.txt."""

import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from paddlex.inference.models.text_detection.processors import DBPostProcess, DetResizeForTest
from paddlex.inference.models.text_recognition.processors import OCRReisizeNormImg
from paddlex.inference.pipelines.components import CropByPolys, SortQuadBoxes

OUT = Path(__file__).resolve().parents[1] / "resources/ocr/steps"
RANDOM = np.random.default_rng(9)
VARIANTS: list[dict[str, Any]] = [
    {},
    {"use_dilation": True, "box_thresh": 0.5, "unclip_ratio": 1.6},
    {"score_mode": "slow", "thresh": 0.5, "unclip_ratio": 2.0},
    {"max_candidates": 12},
]


def bars(slant: float) -> np.ndarray:
    """Soft bars as a detector gives them. Some cross, and some leave the map."""
    canvas = np.zeros((480, 640), np.uint8)
    for y in range(0, 500, 40):
        for x in range(0, 700, 160):
            size = RANDOM.uniform(8, 150), RANDOM.uniform(1, 18)
            corners = cv2.boxPoints(((x + RANDOM.uniform(-9, 9), y), size, RANDOM.uniform(-slant, slant)))
            cv2.fillPoly(canvas, [np.int32(corners)], int(RANDOM.integers(150, 256)))
    return cv2.GaussianBlur(canvas, (3, 3), 0)


def blots() -> np.ndarray:
    """Regions with holes, islands in holes, single pixels and diagonal contacts."""
    smooth = cv2.resize(RANDOM.random((24, 32)), (192, 128), interpolation=cv2.INTER_CUBIC)
    return np.uint8((smooth + RANDOM.normal(0, 0.03, smooth.shape) > 0.55) * 240)


def boxes() -> list[dict[str, Any]]:
    cases = []
    for name, grey in {"level": bars(0), "skewed": bars(6), "turned": bars(90), "blots": blots()}.items():
        cv2.imwrite(str(OUT / f"{name}.png"), grey)
        probabilities = (np.float32(grey) / np.float32(255))[None, None]
        for index, variant in enumerate(VARIANTS):
            options = {"thresh": 0.3, "box_thresh": 0.6, "unclip_ratio": 1.5} | variant
            height, width = (int(side * (3.1, 1, 0.7, 1.3)[index]) for side in grey.shape)
            (found,), (scores,) = DBPostProcess(**options)([probabilities], [np.array([height, width, 1.0, 1.0])])
            case = {"map": name, "width": width, "height": height, **options, "boxes": found.tolist()}
            case["scores"] = [round(score, 5) for score in scores]
            case["order"] = [found.tolist().index(box.tolist()) for box in SortQuadBoxes()(found)]
            cases.append(case)
    return cases


def sizes() -> list[list[Any]]:
    cases = []
    for width, height in [(20, 10), (63, 1), (48, 80), (640, 480), (1000, 37), (2480, 3508), (5000, 900), (40, 4100)]:
        for side, kind in [(64, "min"), (736, "min"), (960, "max"), (960, "resize_long")]:
            (resized,), _ = DetResizeForTest()([np.zeros((height, width, 3), np.uint8)], side, kind)
            cases.append([width, height, side, kind, resized.shape[1], resized.shape[0]])
    return cases


def crops() -> list[list[list[int]]]:
    """Each crop, and the tensor that a recognizer gets for it, as a picture whose padding is grey."""
    page = cv2.resize(RANDOM.integers(0, 256, (12, 20, 3), np.uint8), (160, 96), interpolation=cv2.INTER_NEAREST)
    cv2.imwrite(str(OUT / "page.png"), page)
    quads = [
        [[10, 10], [90, 10], [90, 30], [10, 30]],
        [[5, 40], [150, 31], [151, 45], [6, 55]],
        [[100, 5], [118, 8], [106, 90], [88, 87]],
        [[0, 70], [40, 80], [36, 96], [0, 87]],
        [[130, 60], [160, 60], [160, 96], [130, 96]],
    ]
    for index, crop in enumerate(CropByPolys()(page, quads)):
        cv2.imwrite(str(OUT / f"crop-{index}.png"), crop)
        (tensor,) = OCRReisizeNormImg([3, 16, 80])([crop])
        cv2.imwrite(str(OUT / f"line-{index}.png"), np.uint8(np.rint((tensor.transpose(1, 2, 0) + 1) * 127.5)))
    return quads


def main() -> None:
    OUT.mkdir(parents=True, exist_ok=True)
    for name, cases in {"boxes": boxes(), "sizes": sizes(), "crops": crops()}.items():
        lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
        (OUT / f"{name}.json").write_text(f"[\n{lines}\n]\n")


if __name__ == "__main__":
    main()
