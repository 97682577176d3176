"""Makes five tiny models that read a script of coloured cells, and records PaddleX's OCR pipeline on them.

A line starts with a black cell, which tells its way up. Needs requirements.txt.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import paddle
import paddlex
import yaml
from paddle.nn import functional

OUT = Path(__file__).resolve().parents[1] / "resources/ocr"
INKS = {"a": (0, 0, 255), "b": (0, 255, 0), "中": (255, 0, 0), "𠀀": (255, 0, 255), " ": (0, 255, 255)}  # BGR
CELL, GAP, HEIGHT = 14, 6, 20
DECODE = {"DecodeImage": {"channel_first": False, "img_mode": "BGR"}}
TO_UNIT = {"NormalizeImage": {"mean": [0.0] * 3, "std": [1.0] * 3, "scale": 1 / 255, "order": "hwc"}}


def detect(x: paddle.Tensor) -> paddle.Tensor:
    """The ink, shrunk as DB's training shrinks it."""
    return functional.sigmoid((0.75 - functional.max_pool2d(x.min(1, keepdim=True), 11, 1, 5)) * 30)


def recognize(x: paddle.Tensor) -> paddle.Tensor:
    """Each step of 8 pixels is the ink that it nearly equals, else blank."""
    steps = functional.avg_pool2d(x[:, :, 20:28], 8).squeeze(2).transpose([0, 2, 1]).unsqueeze(2)
    inks = paddle.to_tensor(np.float32(list(INKS.values())) / 127.5 - 1)
    nearness = -(steps - inks).abs().sum(3)
    return functional.softmax(paddle.concat([nearness[:, :, :1] * 0 - 0.6, nearness], 2) * 8)


def darkest(*parts: paddle.Tensor) -> paddle.Tensor:
    return functional.softmax(paddle.stack([part.max(1).mean([1, 2]) for part in parts], 1) * -100)


def orient_line(x: paddle.Tensor) -> paddle.Tensor:
    return darkest(x[:, :, 6:10, :32], x[:, :, 6:10, 32:])


def orient_page(x: paddle.Tensor) -> paddle.Tensor:
    """Most lines start in the top left quarter of an upright page."""
    return darkest(x[:, :, :32, :32], x[:, :, :32, 32:], x[:, :, 32:, 32:], x[:, :, 32:, :32])


def unwarp(x: paddle.Tensor) -> paddle.Tensor:
    return paddle.roll(x, 12, 2)


def find_objects(x: paddle.Tensor) -> paddle.Tensor:
    """For the tests of PaddleX's other routes: the same two objects, in fractions of any picture."""
    return paddle.to_tensor([[1, 0.75, 0.125, 0.25, 0.5, 1], [0, 0.25, 0.5, 0, 0.75, 0.5]]) + x.max() * 0


def classifier(size: list[int], labels: list[str]) -> dict[str, Any]:
    steps = [{"ResizeImage": {"size": size}}, {"NormalizeImage": TO_UNIT["NormalizeImage"] | {"order": ""}}]
    return {
        "PreProcess": {"transform_ops": [*steps, {"ToCHWImage": None}]},
        "PostProcess": {"Topk": {"topk": 1, "label_list": labels}},
    }


def save(role: str, name: str, function: Callable[..., Any], shape: list[int], config: dict[str, Any]) -> str:
    class Net(paddle.nn.Layer):
        def __init__(self) -> None:
            super().__init__()
            self.one = self.create_parameter([1], default_initializer=paddle.nn.initializer.Constant(1))

        def forward(self, x: paddle.Tensor) -> paddle.Tensor:
            return function(x * self.one)

    folder = OUT / role
    net = paddle.jit.to_static(Net(), [paddle.static.InputSpec(shape, "float32", "x")], full_graph=True)
    paddle.jit.save(net, str(folder / "inference"))
    text = yaml.safe_dump({"Global": {"model_name": name}} | config, allow_unicode=True, sort_keys=False)
    (folder / "inference.yml").write_text(text)
    return str(folder)


def pipeline():
    detection = {
        "PreProcess": {
            "transform_ops": [DECODE, {"DetResizeForTest": {"resize_long": 960}}, TO_UNIT, {"ToCHWImage": None}]
        },
        "PostProcess": {"name": "DBPostProcess", "thresh": 0.3, "box_thresh": 0.6, "unclip_ratio": 1.5},
    }
    recognition = {
        "PreProcess": {"transform_ops": [DECODE, {"RecResizeImg": {"image_shape": [3, 48, 320]}}]},
        "PostProcess": {"name": "CTCLabelDecode", "character_dict": list(INKS)[:-1]},
    }
    line, page = classifier([64, 16], ["0_degree", "180_degree"]), classifier([64, 64], ["0", "90", "180", "270"])
    config = paddlex.inference.pipelines.load_pipeline_config("OCR")
    stages = config["SubModules"] | config["SubPipelines"]["DocPreprocessor"]["SubModules"]
    for stage, role, name, function, shape, steps in [
        ("TextDetection", "detector", "PP-OCRv5_mobile_det", detect, [-1, 3, -1, -1], detection),
        ("TextRecognition", "recognizer", "PP-OCRv5_mobile_rec", recognize, [-1, 3, 48, -1], recognition),
        ("TextLineOrientation", "orientation", "PP-LCNet_x1_0_textline_ori", orient_line, [-1, 3, 16, 64], line),
        ("DocOrientationClassify", "page_orientation", "PP-LCNet_x1_0_doc_ori", orient_page, [-1, 3, 64, 64], page),
        ("DocUnwarping", "unwarping", "UVDoc", unwarp, [-1, 3, -1, -1], {}),
    ]:
        stages[stage] |= {"model_name": name, "model_dir": save(role, name, function, shape, steps), "batch_size": 1}
    option = paddlex.inference.PaddlePredictorOption(run_mode="paddle")
    return paddlex.create_pipeline(config=config, device="cpu", pp_option=option)


def draw_page() -> np.ndarray:
    page = np.full((416, 544, 3), 255, np.uint8)
    for text, x, y, degrees in [
        ("ab中", 20, 34, 0),
        ("aa 𠀀b", 150, 28, 0),
        ("中中ab ba𠀀a ab中b", 20, 90, -3),
        ("b𠀀a", 130, 170, 180),
        ("ab ba", 470, 120, -90),
        ("𠀀a中b", 250, 340, 12),
    ]:
        line = np.zeros((HEIGHT, 2 * CELL + len(text) * (CELL + GAP), 3), np.uint8)
        line[:, 2 * CELL :] = 127
        for place, letter in enumerate(text):
            line[:, 2 * CELL + place * (CELL + GAP) :][:, :CELL] = INKS[letter]
        move = cv2.getRotationMatrix2D((0, 0), degrees, 1) + np.array([[0, 0, x], [0, 0, y]])
        cv2.warpAffine(line, move, page.shape[1::-1], page, cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT)
    return page


def main() -> None:
    steps = [{"type": "Resize", "target_size": [32, 32], "keep_ratio": False}, {"type": "Permute"}]
    save("objects", "PicoDet-S", find_objects, [-1, 3, 32, 32], {"Preprocess": steps, "label_list": ["cat", "dog"]})
    ocr, page = pipeline(), draw_page()
    cv2.imwrite(str(OUT / "page.png"), page)
    cv2.imwrite(str(OUT / "sideways.png"), cv2.rotate(page, cv2.ROTATE_90_CLOCKWISE))
    plain = {"use_doc_orientation_classify": False, "use_doc_unwarping": False}
    tuned = {"text_det_limit_side_len": 448, "text_det_limit_type": "max", "text_det_thresh": 0.4}
    tuned |= {"text_det_box_thresh": 0.5, "text_det_unclip_ratio": 2.0, "text_rec_score_thresh": 0.5}
    cases = []
    for file, options in [
        ("page.png", plain | {"use_textline_orientation": False}),
        ("page.png", plain | tuned),
        ("page.png", plain | {"use_textline_orientation": False, "return_word_box": True}),
        ("sideways.png", {}),
    ]:
        (result,) = ocr.predict(cv2.imread(str(OUT / file)), **options)
        request = {key[0] + key.title().replace("_", "")[1:]: value for key, value in options.items()}
        cases.append({"file": file, "request": request, "result": prune(result.json["res"])})
    lines = ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases)
    (OUT / "pipeline.json").write_text(f"[\n{lines}\n]\n")


def prune(result: dict[str, Any]) -> dict[str, Any]:
    """As PaddleX's server replies."""
    kept = {key: value for key, value in result.items() if key not in ("input_path", "page_index")}
    return {key: prune(value) if isinstance(value, dict) else value for key, value in kept.items()}


if __name__ == "__main__":
    main()
