"""Adds cases to cases.tar.bz2, or replaces or removes them, or unpacks it. The same cases give the same bytes."""

import argparse
import fnmatch
import io
import tarfile
from pathlib import Path, PurePosixPath

ARCHIVE = Path(__file__).parent / "cases.tar.bz2"


def read():
    """Maps each `suite/case` to its files by name."""
    cases = {}
    if ARCHIVE.exists():
        with tarfile.open(ARCHIVE) as archive:
            for member in archive:
                path = PurePosixPath(member.name)
                cases.setdefault(str(path.parent), {})[path.name] = archive.extractfile(member).read()
    return cases


def write(cases):
    files = {f"{case}/{name}": data for case, held in cases.items() for name, data in held.items()}
    with tarfile.open(ARCHIVE, "w:bz2") as archive:
        # Files of one kind compress best side by side.
        for path in sorted(files, key=lambda path: (PurePosixPath(path).name, path)):
            member = tarfile.TarInfo(path)
            member.size = len(files[path])
            archive.addfile(member, io.BytesIO(files[path]))


def unpack(cases, root):
    for case, files in cases.items():
        (root / case).mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (root / case / name).write_bytes(data)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="cases, or folders of them; a case's parent is its suite")
    parser.add_argument("--remove", action="append", default=[], metavar="GLOB", help="such as 'nn/relu.*'; done first")
    parser.add_argument("--unpack", type=Path, metavar="DIR", help="write the cases here as folders")
    options = parser.parse_args()
    cases = read()
    for glob in options.remove:
        if not (names := fnmatch.filter(cases, glob)):
            parser.error(f"no packed case matches {glob}")
        for name in names:
            del cases[name]
    for path in options.paths:
        if not (folders := [file.parent for file in path.resolve().rglob("case.json")]):
            parser.error(f"{path} holds no case")
        for folder in folders:
            cases[f"{folder.parent.name}/{folder.name}"] = {file.name: file.read_bytes() for file in folder.iterdir()}
    if options.paths or options.remove:
        write(cases)
    if options.unpack:
        unpack(cases, options.unpack)
    print(f"{ARCHIVE.name} holds {len(cases)} cases")


if __name__ == "__main__":
    main()
