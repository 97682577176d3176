"""Carries out the Dockerfile in folders, and starts the result as a user who cannot write to it.

This machine stands in for the base images. So the build stage's commands run as they are written, while the last
stage's one RUN, which installs fonts and names the user, is left out.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any

from process import fetch, free_port, serving

ROOT = Path(__file__).resolve().parent.parent
MOST_MB = 250
# What is allowed for debian:12-slim and the fonts.
BASE_MB = 90


@dataclass
class Stage:
    root: Path
    workdir: str = "/"
    variables: dict[str, str] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)

    def place(self, path: str) -> Path:
        return self.root / os.path.join(self.workdir, path).lstrip("/")

    def environment(self, inherited: dict[str, str]) -> dict[str, str]:
        """With each path that a variable names moved into the stage's folder."""
        moved = {name: re.sub(r"(^|:)/", rf"\1{self.root}/", value) for name, value in self.variables.items()}
        return inherited | {name: Template(value).substitute(inherited) for name, value in moved.items()}


def read_stages() -> dict[str, list[tuple[str, str]]]:
    stages: dict[str, list[tuple[str, str]]] = {}
    for line in re.findall(r"(?m)^[A-Z].*", (ROOT / "Dockerfile").read_text().replace("\\\n", "")):
        word, rest = line.split(" ", 1)
        if word == "FROM":
            steps = stages.setdefault(rest.split(" AS ")[1], [])
        else:
            steps.append((word, rest))
    return stages


def copy_context(target: Path) -> None:
    """The files that git knows, less those of .dockerignore, whose last matching line decides."""
    rules = (ROOT / ".dockerignore").read_text().split()
    for name in subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")[:-1]:
        matching = [rule for rule in rules if rule == "*" or f"{name}/".startswith(rule.lstrip("!") + "/")]
        if matching[-1].startswith("!"):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)


def copy(stage: Stage, words: list[str]) -> None:
    options = dict(word[2:].split("=") for word in words[:-2])
    source, target = words[-2], stage.place(words[-1])
    if "from" not in options:
        assert source == "."
        copy_context(target)
    elif options["from"] != "node":
        shutil.copytree(stage.root.parent / options["from"] / source.lstrip("/"), target, symlinks=True)
        if "chown" in options and os.geteuid() == 0:
            subprocess.run(["chown", "-R", options["chown"], target], check=True)


def carry_out(steps: list[tuple[str, str]], root: Path, run: bool) -> Stage:
    stage = Stage(root)
    for word, rest in steps:
        if word == "WORKDIR":
            stage.workdir = rest
            stage.place("").mkdir(parents=True)
        elif word == "ENV":
            stage.variables |= dict(pair.split("=", 1) for pair in shlex.split(rest))
        elif word == "COPY":
            copy(stage, shlex.split(rest))
        elif word == "RUN" and run:
            command = re.sub(r"^(--mount=\S+\s+)*", "", rest)
            subprocess.run(
                command, shell=True, check=True, cwd=stage.place(""), env=stage.environment(dict(os.environ))
            )
        else:
            stage.facts[word] = rest
    return stage


def start(image: Stage, folder: Path) -> None:
    port, key = free_port(), os.urandom(24).hex()
    temporary = image.place("/tmp")
    temporary.mkdir()
    temporary.chmod(0o1777)
    variables = image.environment({"PATH": "/usr/bin:/bin"}) | {
        "SERVER_PORT": str(port),
        "PADDOCK_GRPC_PORT": "0",
        "PADDOCK_ACCESS_ADMINKEY": key,
        "PADDOCK_JAVA_OPTS": f"-Djava.io.tmpdir={temporary}",
    }
    user, group = map(int, image.facts["USER"].split(":"))
    assert user != 0
    subprocess.run(["chmod", "-R", "a-w", image.place("/opt")], check=True)
    options: dict[str, Any] = {"env": variables, "cwd": image.place("/opt")}
    if os.geteuid() == 0:
        options |= {"user": user, "group": group, "extra_groups": []}
    launcher = str(image.place(json.loads(image.facts["ENTRYPOINT"])[0]))
    command = [launcher, *json.loads(image.facts["CMD"])]
    with serving(command, port, "/v2/health/ready", folder / "log", options) as server:
        assert Path(f"/proc/{server}/exe").resolve().is_relative_to(image.root)
        assert fetch(port, "/docs")[0] == 200

        # The commands and the pictures need modules of the JDK that the start does not.
        options["env"] = variables | {"PADDOCK_URL": f"http://127.0.0.1:{port}", "PADDOCK_API_KEY": key}
        sample = image.place("/opt/paddock/models/digits")
        picture = temporary / "white.bmp"
        picture.write_bytes(white_picture())
        subprocess.run([launcher, "push", sample, "--name=mine"], check=True, **options)
        subprocess.run([launcher, "infer", "mine", picture], check=True, **options)
        assert "0.98" in fetch(port, "/v2/models/mine/infer", (sample / "request.json").read_bytes(), key)[1]
    complaints = re.findall(r"(?m)^.* (?:WARN|ERROR) .*", (folder / "log").read_text())
    assert not complaints, complaints


def white_picture() -> bytes:
    """A bitmap of 28 by 28 pixels."""
    pixels = b"\xff" * (28 * 28 * 3)
    header = (54 + len(pixels), 0, 54, 40, 28, 28, 1 | 24 << 16, 0, len(pixels), 0, 0, 0, 0)
    return b"BM" + b"".join(number.to_bytes(4, "little") for number in header) + pixels


def main() -> None:
    stages = read_stages()
    assert list(stages)[-1] == "cpu" and stages["cuda"] == stages["cpu"], "The images must differ only in their base."
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        folder.chmod(0o755)
        carry_out(stages["build"], folder / "build", run=True)
        image = carry_out(stages["cpu"], folder / "cpu", run=False)
        megabytes = sum(file.lstat().st_size for file in image.root.rglob("*")) / 1e6
        print(f"Paddock adds {megabytes:.0f} MB to the base image.")
        assert megabytes + BASE_MB < MOST_MB, f"The image would be over {MOST_MB} MB."
        start(image, folder)
    print("The image's contents work.")


if __name__ == "__main__":
    main()
