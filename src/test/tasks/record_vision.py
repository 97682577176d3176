"""Records what PaddleX feeds a model under each configuration, and what it makes of outputs that we make up."""

import copy
import json
from typing import Any

import numpy as np
import yaml
from fixtures import npy, pack, scene
from paddlex.inference.common.batch_sampler.image_batch_sampler import ImgBatch
from paddlex.inference.models.image_classification.predictor import ClasRunnerPredictor
from paddlex.inference.models.object_detection.predictor import DetRunnerPredictor
from paddlex.inference.models.semantic_segmentation.predictor import SegRunnerPredictor

PICTURE = scene(75, 50)
RANDOM = np.random.default_rng(1)
LABELS = ["text", "image", "表格", "no", "007"]
IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
Json = dict[str, Any]


def record(
    name: str, kind: Any, config: Json, inputs: list[str], model: Any, keys: list[str], **options: Any
) -> dict[str, bytes]:
    """Runs PaddleX's own predictor, with `model` in the place of Paddle."""
    files = {"inference.yml": yaml.safe_dump(config, allow_unicode=True, sort_keys=False).encode()}

    def runner(x: list[Any]) -> list[Any]:
        outputs: list[Any] = model(x)
        files.update({f"in/{input_name}.npy": npy(tensor) for input_name, tensor in zip(inputs, x, strict=True)})
        files.update({f"out/{i}.npy": npy(tensor) for i, tensor in enumerate(outputs)})
        return outputs

    predictor = kind(runner=runner, model_config=copy.deepcopy(config), model_name=config["Global"]["model_name"])
    batch = ImgBatch()
    batch.append(PICTURE[..., ::-1].copy(), None, None, None)
    result = predictor.process(batch, **options)
    case = {"options": options, "result": {key: result[key][0] for key in keys}}
    files["case.json"] = json.dumps(case, default=lambda value: value.tolist()).encode()
    return {f"{name}/{path}": content for path, content in files.items()}


def classifier(name: str, steps: list[Json], **options: Any) -> dict[str, bytes]:
    normalize = {"NormalizeImage": {**IMAGENET, "scale": 1 / 255, "order": "", "channel_num": 3}}
    config = {
        "Global": {"model_name": "PP-LCNet_x1_0"},
        "PreProcess": {"transform_ops": [*steps, normalize, {"ToCHWImage": None}]},
        "PostProcess": {"Topk": {"topk": 3, "label_list": LABELS}},
    }
    scores = RANDOM.dirichlet(np.ones(5), 1).astype(np.float32)
    keys = ["class_ids", "scores", "label_names"]
    return record(name, ClasRunnerPredictor, config, ["x"], lambda x: [scores], keys, **options)


def rows(corners: int) -> Any:
    """With boxes that stick out, are empty, are at the threshold, fill the page, are doubled, or are NMS's filler."""
    starts = RANDOM.uniform(-10, 60, (24, 2))
    boxes = np.hstack([starts + RANDOM.uniform(0, 40, (24, 2)) * (i > 0) for i in range(corners)])
    table = np.hstack([RANDOM.integers(0, 5, (24, 1)), RANDOM.uniform(0.1, 1, (24, 1)), boxes])
    odd = [[-1, 0.9, 1, 1, 9, 9], [2, 0.5, 1, 1, 9, 9], [3, 0.3, 1, 1, 9, 9], [0, 0.8, 80, 5, 90, 9]]
    odd += [[1, 0.7, -3, 0, 75, 49], [4, 0.95, 10, 10, 40, 40], [4, 0.94, 11, 11, 41, 40], [2, 0.93, 11, 11, 41, 40]]
    return np.vstack([table, odd] if corners == 2 else [table]).astype(np.float32)


def detector(
    name: str, arch: str, steps: list[Json], extra: Json, corners: int = 2, **options: Any
) -> dict[str, bytes]:
    config = {"Global": {"model_name": arch}, "draw_threshold": 0.5, "Preprocess": steps, "label_list": LABELS, **extra}
    inputs = ["im_shape"] * ("DETR" in arch or "RCNN" in arch) + ["image", "scale_factor"]
    table = rows(corners)
    outputs = [table, np.array([len(table)], np.int32)]
    return record(name, DetRunnerPredictor, config, inputs, lambda x: outputs, ["boxes"], **options)


def segmenter(name: str, steps: list[Json], **options: Any) -> dict[str, bytes]:
    config = {"Global": {"model_name": "PP-LiteSeg-T"}, "Deploy": {"output_op": "argmax", "transforms": steps}}

    def model(x: list[Any]) -> list[Any]:
        return [RANDOM.integers(0, 4, (1, *x[0].shape[2:])).astype(np.int32)]

    return record(name, SegRunnerPredictor, config, ["x"], model, ["pred"], **options)


def main() -> None:
    resize = {"type": "Resize", "target_size": [32, 40], "keep_ratio": False, "interp": 2}
    fit = {"type": "Resize", "target_size": [36, 60], "keep_ratio": True, "interp": 1}
    normalize = {"type": "NormalizeImage", "is_scale": True, **IMAGENET}
    unit = {"type": "NormalizeImage", "mean": [0.0] * 3, "std": [1.0] * 3, "norm_type": "none"}
    permute = {"type": "Permute"}
    pad = {"type": "Pad", "size": [40, 64]}
    pillow = {"resize_short": 31, "backend": "pil", "interpolation": "bicubic"}
    cases = [
        classifier("short-side", [{"ResizeImage": {"resize_short": 33}}, {"CropImage": {"size": 28}}]),
        classifier("width-first", [{"ResizeImage": {"size": [40, 20]}}], topk=2),
        classifier("pillow", [{"ResizeImage": pillow}, {"CropImage": {"size": [30, 24]}}], topk=9),
        detector("picodet", "PicoDet-S", [resize, normalize, permute], {}),
        detector("pp-yoloe", "PP-YOLOE_plus-S", [resize, unit, permute], {}, threshold=0.3),
        detector("rt-detr", "RT-DETR-R18", [resize, unit, permute], {}, threshold={2: 0.2, 4: 0.9}),
        detector("rcnn", "FasterRCNN-ResNet50", [fit, normalize, permute, {"type": "PadStride", "stride": 32}], {}),
        detector("padded", "YOLOX-S", [fit, pad, permute], {}),
        detector("padded-first", "YOLOX-S", [fit, pad | {"fill_value": [9.0, 99.0, 199.0]}, normalize, permute], {}),
        detector(
            "layout",
            "PP-DocLayout-S",
            [{"type": "Resize", "target_size": [24, 24]}, normalize, permute],
            {"layout_nms": True},
        ),
        detector("rotated", "PP-YOLOE-R-L", [fit, normalize, permute], {}, corners=4),
        segmenter("own-size", [{"type": "Normalize"}]),
        segmenter("fitted", [{"type": "Resize", "target_size": [70, 30]}, {"type": "Normalize", **IMAGENET}]),
        segmenter(
            "stretched", [{"type": "Resize", "target_size": [60, 20], "keep_ratio": False}, {"type": "Normalize"}]
        ),
        segmenter("target-size", [{"type": "Normalize"}], target_size=(40, 40)),
    ]
    pack("vision.zip", {"picture.npy": npy(PICTURE)} | {path: file for case in cases for path, file in case.items()})


if __name__ == "__main__":
    main()
