"""What the recorders share: a drawn picture, and the archive that the Java tests read."""

import io
import zipfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
FOLDER = Path(__file__).resolve().parent.parent / "resources/dev/paddock/task"


def scene(width: int, height: int) -> Pixels:
    """RGB ramps, blocks with hard edges, and a noisy corner. No turn or flip of it looks the same."""
    y, x = np.mgrid[:height, :width]
    rgb = np.stack([x * 255 // width, y * 255 // height, (x + y) * 255 // (width + height)], -1).astype(np.uint8)
    rgb[height // 8 : height // 3, width // 8 : width // 2] = (255, 255, 255)
    rgb[height // 5 : height // 2, width // 3 : width // 2] = (0, 0, 0)
    rgb[height // 2 :, : width // 5] = (230, 20, 40)
    corner = rgb[height * 3 // 4 :, width * 3 // 4 :]
    corner[:] = np.random.default_rng(0).integers(0, 256, corner.shape)
    return rgb


def npy(array: NDArray[np.generic]) -> bytes:
    out = io.BytesIO()
    np.save(out, np.ascontiguousarray(array))
    return out.getvalue()


def pack(name: str, files: dict[str, bytes]) -> None:
    """With no dates, so that the same files give the same archive."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(FOLDER / name, "w") as archive:
        for path, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED, 9)
