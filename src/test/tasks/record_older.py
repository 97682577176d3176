"""Records what PaddleX 1 and PaddleSeg feed a model. Their wheels are unpacked in the folder given, not installed."""

import importlib
import sys
import types
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import yaml
from fixtures import npy, pack, scene

PICTURE = scene(75, 50)
Json = dict[str, Any]


def transforms_of(package: str) -> Any:
    """Imports a package without running its parents, which need a Paddle of their own time."""
    parts = package.split(".")
    for depth in range(1, len(parts)):
        parent = types.ModuleType(".".join(parts[:depth]))
        parent.__path__ = [str(Path(sys.argv[1], *parts[:depth]))]
        sys.modules[parent.__name__] = parent
    return importlib.import_module(package)


def paddlex1(
    name: str, kind: str, steps: list[Json], inputs: list[str], mode: str = "RGB", arrange: str = ""
) -> dict[str, bytes]:
    config = {"Transforms": steps, "TransformsMode": mode, "_Attributes": {"model_type": kind}, "version": "1.3.11"}
    module = transforms_of("paddlex.cv.transforms")
    chain = module.build_transforms(kind, steps, mode == "RGB")
    module.arrange_transforms(kind, arrange, chain, "test")
    tensors = chain(PICTURE[..., ::-1].copy())
    files = {
        f"{name}/in/{input_name}.npy": npy(tensor[None]) for input_name, tensor in zip(inputs, tensors, strict=False)
    }
    return files | {f"{name}/model.yml": yaml.safe_dump(config).encode()}


def paddleseg(name: str, steps: list[Json]) -> dict[str, bytes]:
    module = transforms_of("paddleseg.transforms.transforms")
    chain = [getattr(module, step["type"])(**{k: v for k, v in step.items() if k != "type"}) for step in steps]
    tensor = module.Compose(chain)({"img": PICTURE[..., ::-1].astype(np.float32)})["img"]
    config = yaml.safe_dump({"Deploy": {"transforms": steps}}).encode()
    return {f"{name}/in/x.npy": npy(tensor[None].astype(np.float32)), f"{name}/deploy.yaml": config}


def main() -> None:
    # PaddleSeg's transforms register themselves with its trainer, and both toolkits' loggers import Paddle.
    for name in (
        "paddleseg.cvlibs",
        "paddleseg.utils",
        "paddlex.utils",
        "paddlex.utils.logging",
        "paddlex.cv.models.utils.visualize",
    ):
        sys.modules[name] = mock.MagicMock(**{"manager.TRANSFORMS.add_component": lambda step: step})
    normalize: Json = {"Normalize": {}}
    short = {"ResizeByShort": {"short_size": 40, "max_size": 52}}
    ranged = {"Normalize": {"min_val": [0, 10, 20], "max_val": [255.0, 250.0, 240.0]}}
    cases = [
        paddlex1(
            "1-classifier",
            "classifier",
            [{"ResizeByShort": {"short_size": 32}}, {"CenterCrop": {"crop_size": 27}}, normalize],
            ["image"],
        ),
        paddlex1(
            "1-yolo",
            "detector",
            [{"Resize": {"target_size": [48, 32]}}, normalize],
            ["image", "im_size"],
            arrange="YOLOv3",
        ),
        paddlex1(
            "1-rcnn",
            "detector",
            [normalize, short, {"Padding": {"coarsest_stride": 32}}],
            ["image", "im_info", "im_shape"],
            arrange="FasterRCNN",
        ),
        paddlex1("1-bgr", "segmenter", [{"Resize": {"target_size": 32}}, ranged], ["image"], "BGR"),
        paddlex1("1-padded", "segmenter", [short, {"Padding": {"target_size": [56, 40]}}, normalize], ["image"]),
        paddleseg("seg-resize", [{"type": "Resize", "target_size": [50, 20]}, {"type": "Normalize"}]),
        paddleseg(
            "seg-ratio",
            [{"type": "Resize", "target_size": [30, 60], "keep_ratio": True, "size_divisor": 8}, {"type": "Normalize"}],
        ),
        paddleseg(
            "seg-long",
            [
                {"type": "ResizeByLong", "long_size": 40},
                {"type": "Padding", "target_size": [48, 32]},
                {"type": "Normalize"},
            ],
        ),
        paddleseg(
            "seg-short", [{"type": "ResizeByShort", "short_size": 30}, {"type": "Normalize", "mean": [0.1, 0.2, 0.3]}]
        ),
    ]
    pack("older.zip", {"picture.npy": npy(PICTURE)} | {path: file for case in cases for path, file in case.items()})


if __name__ == "__main__":
    main()
