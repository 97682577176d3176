"""Holds the OCR pipeline, with real PP-OCRv4 and in 2 GiB, to under 1% of characters wrong."""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from server import Server

import ocr_pages as pages
from ocr_pages import save

MOST_WRONG = 0.01
MOST_UNLIKE_RAPIDOCR = 0.02
MOST_RESIDENT_KIB = 2 << 20


def sideways_jpeg(picture: Image.Image) -> bytes:
    exif = Image.Exif()
    exif[0x0112] = 6
    return save(picture.rotate(90, expand=True), "JPEG", exif=exif)


def transparent_png(picture: Image.Image) -> bytes:
    """All black, so the text is in the alpha channel alone."""
    black = Image.new("RGB", picture.size)
    black.putalpha(ImageOps.invert(picture.convert("L")))
    return save(black, "PNG")


ENCODINGS: dict[str, Callable[[Image.Image], bytes]] = {
    "JPEG": lambda page: save(page, "JPEG"),
    "JPEG, EXIF orientation": sideways_jpeg,
    "JPEG, CMYK": lambda page: save(page.convert("CMYK"), "JPEG"),
    "JPEG, progressive": lambda page: save(page, "JPEG", progressive=True),
    "PNG, alpha": transparent_png,
    "PNG, palette": lambda page: save(page.quantize(16), "PNG"),
    "PNG, grey": lambda page: save(page.convert("L"), "PNG"),
    "PNG, 16 bits": lambda page: save(Image.fromarray(np.asarray(page.convert("L"), np.uint16) * 257), "PNG"),
    "WebP": lambda page: save(page, "WEBP"),
    "WebP, lossless": lambda page: save(page, "WEBP", lossless=True),
    "BMP": lambda page: save(page, "BMP"),
    "GIF": lambda page: save(page, "GIF"),
    "TIFF": lambda page: save(page, "TIFF", compression="tiff_lzw"),
    "PDF, JBIG2 scan": pages.jbig2_pdf,
}


def cases(full: bool) -> Iterator[tuple[str, bytes, list[str]]]:
    height = 1200 if full else 620
    for seed, (name, encode) in enumerate(ENCODINGS.items()):
        picture, lines = pages.page(800, height, 28, seed=seed)
        yield name, encode(picture), lines
    (first, above), (second, below) = (pages.page(800, height, 28, seed=seed) for seed in (20, 21))
    yield "TIFF, two pages", save(first, "TIFF", save_all=True, append_images=[second]), above + below
    scans = save(first, "PDF", save_all=True, append_images=[second], resolution=144)
    yield "PDF, two JPEG scans", scans, above + below
    yield "PDF, typeset", pages.typeset_pdf(above), above
    for degrees in -12, -4, 2, 7:
        picture, lines = pages.page(800, height, 28, seed=30 + degrees)
        skewed = picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
        yield f"Skewed by {degrees} degrees", save(skewed, "PNG"), lines
    for name, width, flipped in ("Short", 420, 2), ("Long", 1400, 2), ("All", 800, 1):
        picture, lines = pages.page(width, 1200, 28, flipped=flipped, seed=width)
        yield f"{name} lines upside down", save(picture, "PNG"), lines
    picture, lines = pages.page(1800, 3300, 20, columns=10)
    assert len(lines) == 800
    yield "800 lines", save(picture, "PNG"), lines
    picture, lines = pages.page(2480, 3508, 46)
    yield "A4 at 300 dpi", save(picture, "JPEG", quality=85), lines


def check_drawn(server: Server, full: bool) -> Iterator[bool]:
    print("| Page | Characters | Wrong, but for spaces | Wrong |\n| --- | --- | --- | --- |")
    for name, file, lines in cases(full):
        found = pages.read(server, file)
        wrong, with_spaces = pages.wrong(found, lines), pages.wrong(found, lines, spaces=True)
        print(f"| {name} | {len(' '.join(lines))} | {wrong:.2%} | {with_spaces:.2%} |", flush=True)
        if with_spaces >= MOST_WRONG:
            print("Misread:", sorted(set(found) - set(lines)))
        yield with_spaces < MOST_WRONG


def check_company(server: Server) -> bool:
    """Lines of several requests share batches, which must change no text, score or box."""
    files = [save(pages.page(500, 500, 24, seed=seed)[0], "PNG") for seed in range(4)]

    def answer(file: bytes) -> object:
        return server.call(200, "POST", "/api/pipelines/ocr/predict", file)

    with ThreadPoolExecutor(len(files)) as pool:
        same = [answer(file) for file in files] == list(pool.map(answer, files))
    print(f"\nAlone and in company, the answers are {'the same' if same else 'different'}.")
    return same


def check_photographs(server: Server, folder: Path) -> Iterator[bool]:
    from rapidocr_paddle import RapidOCR

    peer = RapidOCR()
    print("\n| Picture | RapidOCR's characters | Different |\n| --- | --- | --- |")
    for file in sorted(path for path in folder.iterdir() if path.suffix in (".jpg", ".png")):
        theirs = [line[1] for line in peer(file.read_bytes())[0] or []]
        ours = pages.read(server, file.read_bytes())
        different = pages.wrong(ours, theirs)
        print(f"| {file.name} | {len(''.join(theirs))} | {different:.2%} |")
        if different > MOST_UNLIKE_RAPIDOCR:
            print("Theirs:", theirs, "\nOurs:", ours)
        yield different <= MOST_UNLIKE_RAPIDOCR


def check_memory(server: Server) -> bool:
    peak = int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[0])
    print(f"\nThe server held at most {peak >> 10} MiB.")
    return peak < MOST_RESIDENT_KIB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="longer pages")
    parser.add_argument("photographs", nargs="?", type=Path, help="a folder of pictures to compare with RapidOCR on")
    arguments = parser.parse_args()
    # A busy machine must not turn a slow page into a failure.
    limits = "-XX:MaxRAM=2g -Dpaddock.limits.timeout=600s"
    os.environ["PADDOCK_JAVA_OPTS"] = f"{limits} {os.environ.get('PADDOCK_JAVA_OPTS', '')}"
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        pages.install(server)
        passed = [*check_drawn(server, arguments.full), check_company(server), check_memory(server)]
        if arguments.photographs:
            passed += check_photographs(server, arguments.photographs)
    if not all(passed):
        sys.exit(f"{passed.count(False)} of {len(passed)} checks failed.")


if __name__ == "__main__":
    main()
