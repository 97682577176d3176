"""Exports each surgery case with `./paddock prune`, and checks that real Paddle loads it and answers as it first did.

Run it with a Python that has Paddle: version 3 takes the PIR cases, and version 2 the ProgramDesc ones.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import paddle  # type: ignore[import-not-found, unused-ignore]

ROOT = Path(__file__).resolve().parent.parent
CONFORMANCE = ROOT / "src/test/conformance"
sys.path.insert(0, str(CONFORMANCE))

import casefile  # noqa: E402


def unpack(folder: Path) -> None:
    writer = ".legacy-" if paddle.__version__.startswith("2.") else ".pir-"
    with tarfile.open(CONFORMANCE / "cases.tar.bz2") as archive:
        for member in archive:
            if member.name.startswith("surgery/") and writer in member.name and (file := archive.extractfile(member)):
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(file.read())


def export(case: casefile.Case, folder: Path) -> None:
    settings = folder.with_name(folder.name + ".json")
    settings.write_text(json.dumps(case.facts["settings"]))
    command: list[Path | str] = [ROOT / "paddock", "prune", case.folder, "--settings", settings, "--to", folder]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def faults(case: casefile.Case, folder: Path) -> list[str]:
    found = []
    with paddle.static.scope_guard(paddle.static.Scope()):
        executor = paddle.static.Executor(paddle.CPUPlace())
        program, feeds, fetches = paddle.static.load_inference_model(str(folder / "inference"), executor)
        # Runs that ask for outputs by name want gradients, which an export does not have.
        for run in (run for run in case.facts["runs"] if not run.get("by_name")):
            inputs = {entry["name"]: case.tensor(entry).copy() for entry in run["inputs"]}
            if sorted(feeds) != sorted(inputs):
                return [f"its feeds are {feeds}, not {list(inputs)}"]
            outputs = executor.run(program, feed=inputs, fetch_list=fetches)
            found += [case.fault(entry, output) for entry, output in zip(run["outputs"], outputs, strict=True)]
    return [fault for fault in found if fault] if found else ["it has no run"]


def main() -> None:
    paddle.enable_static()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        unpack(work)
        cases = [case for case in casefile.find([work]) if "refusal" not in case.facts]
        failed = 0
        for case in cases:
            export(case, work / case.folder.name)
            if found := faults(case, work / case.folder.name):
                print(f"{case.folder.name}: {'; '.join(found)}")
                failed += 1
    print(f"Paddle {paddle.__version__} agrees on {len(cases) - failed} of {len(cases)} exports.")
    sys.exit(1 if failed or not cases else 0)


if __name__ == "__main__":
    main()
