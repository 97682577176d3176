"""Records pictures in every encoding with the pixels that they should give, and OpenCV's and Pillow's resizing."""

import io
from typing import Any

import cv2
import numpy as np
import tifffile
from fixtures import Pixels, npy, pack, scene
from PIL import Image, ImageCms, ImageFilter, ImageOps, PngImagePlugin

RGB = scene(45, 35)
ALPHA = np.broadcast_to(np.linspace(0, 255, 45).astype(np.uint8), (35, 45))
OPENCV = {"NEAREST": 0, "LINEAR": 1, "CUBIC": 2, "AREA": 3, "LANCZOS": 4}
PILLOW = {"PIL_NEAREST": 0, "PIL_LANCZOS": 1, "PIL_LINEAR": 2, "PIL_CUBIC": 3, "PIL_BOX": 4}


def saved(image: Image.Image, kind: str, **options: Any) -> bytes:
    out = io.BytesIO()
    image.save(out, kind, **options)
    return out.getvalue()


def tiff(samples: Any, **options: Any) -> bytes:
    out = io.BytesIO()
    tifffile.imwrite(out, samples, **options)
    return out.getvalue()


def by_opencv(file: bytes) -> Pixels:
    return np.asarray(cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR))[..., ::-1]


def by_pillow(file: bytes) -> Pixels:
    """For what OpenCV does otherwise or not at all: transparency, inks, GIF and some orientations."""
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGBA")
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB"))


def turned(orientation: int, endian: str = "<") -> bytes:
    exif = Image.Exif()
    exif.endian = endian
    exif[0x0112] = orientation
    return bytes(exif.tobytes())


def encodings() -> dict[str, bytes]:
    colour, clear = Image.fromarray(RGB), Image.fromarray(np.dstack([RGB, ALPHA]))
    grey, palette, bilevel = colour.convert("L"), colour.quantize(60), colour.convert("1")
    deep = RGB.astype(np.uint16) * 256 + 77
    inks = Image.frombytes("CMYK", colour.size, np.dstack([255 - RGB, ALPHA // 2]).tobytes())
    gamma = PngImagePlugin.PngInfo()
    gamma.add(b"gAMA", (100_000).to_bytes(4, "big"))
    # With red and green exchanged, so that a decoder that applies it is far off.
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = (
        srgb[:24] + bytes(12) + srgb[36:].replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
    )
    cmyk = saved(inks, "JPEG", quality=95)
    transform = cmyk.index(b"Adobe") + 11
    opencv = {
        "baseline.jpg": saved(colour, "JPEG"),
        "full-chroma.jpg": saved(colour, "JPEG", subsampling=0),
        "half-chroma.jpg": saved(colour, "JPEG", subsampling=1),
        "progressive.jpg": saved(colour, "JPEG", progressive=True),
        "restarts.jpg": saved(colour, "JPEG", restart_marker_blocks=2),
        "grey.jpg": saved(grey, "JPEG"),
        "rgb.jpg": saved(colour, "JPEG", keep_rgb=True),
        "profile.jpg": saved(colour, "JPEG", icc_profile=profile),
        "broken-profile.jpg": saved(colour, "JPEG", icc_profile=profile[:90]),
        "trailer.jpg": saved(colour, "JPEG") + b"\xff\xda" * 500,
        "big-endian-exif.jpg": saved(colour, "JPEG", exif=turned(6, ">")),
        **{f"exif-{n}.jpg": saved(colour, "JPEG", exif=turned(n)) for n in range(1, 9)},
        "rgb.png": saved(colour, "PNG"),
        "grey.png": saved(grey, "PNG"),
        "bilevel.png": saved(bilevel, "PNG"),
        "palette.png": saved(palette, "PNG"),
        "palette-4.png": saved(colour.quantize(12), "PNG", bits=4),
        "gamma.png": saved(grey, "PNG", pnginfo=gamma),
        "profile.png": saved(colour, "PNG", icc_profile=profile),
        "rgb-16.png": cv2.imencode(".png", deep[..., ::-1])[1].tobytes(),
        "grey-16.png": cv2.imencode(".png", deep[..., 0])[1].tobytes(),
        "lossy.webp": saved(colour.filter(ImageFilter.GaussianBlur(3)), "WEBP", quality=90),
        "lossless.webp": saved(colour, "WEBP", lossless=True),
        "profile.webp": saved(colour, "WEBP", lossless=True, icc_profile=profile),
        "rgb.bmp": saved(colour, "BMP"),
        "grey.bmp": saved(grey, "BMP"),
        "palette.bmp": saved(palette, "BMP"),
        "bilevel.bmp": saved(bilevel, "BMP"),
        "rgb.tif": saved(colour, "TIFF"),
        "lzw.tif": saved(colour, "TIFF", compression="tiff_lzw"),
        "grey.tif": saved(grey, "TIFF", compression="packbits"),
        "palette.tif": saved(palette, "TIFF"),
        "fax.tif": saved(bilevel, "TIFF", compression="group4"),
        "jpeg.tif": saved(colour, "TIFF", compression="jpeg"),
        "ycbcr-jpeg.tif": saved(colour.convert("YCbCr"), "TIFF", compression="jpeg"),
        "profile.tif": saved(colour, "TIFF", icc_profile=profile),
        "white-is-zero.tif": tiff(RGB[..., 0], photometric="miniswhite"),
        "white-is-zero-bilevel.tif": tiff(RGB[..., 0] > 99, photometric="miniswhite"),
        "planar.tif": tiff(RGB.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"),
        "tiled.tif": tiff(RGB, tile=(16, 16), compression="zlib", byteorder=">"),
        "big.tif": tiff(RGB, bigtiff=True),
        "rgb-16.tif": tiff(deep),
        "grey-16.tif": tiff(deep[..., 1]),
    }
    pillow = {
        "cmyk.jpg": cmyk,
        "ycck.jpg": cmyk[:transform] + b"\x02" + cmyk[transform + 1 :],
        "alpha.png": saved(clear, "PNG"),
        "grey-alpha.png": saved(clear.convert("LA"), "PNG"),
        "palette-alpha.png": saved(clear.quantize(60), "PNG"),
        "clear-colour.png": saved(colour, "PNG", transparency=(0, 0, 0)),
        "clear-grey.png": saved(grey, "PNG", transparency=0),
        "exif.png": saved(colour, "PNG", exif=turned(8)),
        "alpha.webp": saved(clear, "WEBP", lossless=True),
        "lossy-alpha.webp": saved(clear.filter(ImageFilter.GaussianBlur(3)), "WEBP", quality=90),
        "exif.webp": saved(colour, "WEBP", lossless=True, exif=turned(6)),
        "animated.webp": saved(colour, "WEBP", lossless=True, save_all=True, append_images=[grey]),
        "alpha.tif": saved(clear, "TIFF"),
        "cmyk.tif": saved(inks, "TIFF"),
        "turned.tif": saved(colour, "TIFF", tiffinfo={0x0112: 6}, compression="tiff_lzw"),
        "mirrored.tif": saved(colour, "TIFF", tiffinfo={0x0112: 2}, compression="tiff_lzw"),
        "palette.gif": saved(palette, "GIF"),
        "clear.gif": saved(palette, "GIF", transparency=3),
        "animated.gif": saved(palette, "GIF", save_all=True, append_images=[grey]),
    }
    files = {}
    for group, decode in (opencv, by_opencv), (pillow, by_pillow):
        for name, file in group.items():
            files |= {f"files/{name}": file, f"pixels/{name}.npy": npy(decode(file))}
    return files


def resizes() -> dict[str, bytes]:
    source = scene(36, 24)
    files = {"source.npy": npy(source)}
    for size in (13, 10), (18, 12), (12, 8), (59, 37), (50, 7), (36, 11), (1, 1):
        for name, code in OPENCV.items():
            files[f"resized/{name}-{size[0]}x{size[1]}.npy"] = npy(cv2.resize(source, size, interpolation=code))
        for name, code in PILLOW.items():
            resized = Image.fromarray(source).resize(size, code)
            files[f"resized/{name}-{size[0]}x{size[1]}.npy"] = npy(np.asarray(resized))
    return files


if __name__ == "__main__":
    pack("pictures.zip", encodings() | resizes())
