"""Times Paddock, then eager PyTorch on the same architectures, and prints a table. The packed check runs it."""

import argparse
import statistics
import subprocess
import time
from pathlib import Path

import torch
from torch import nn

PRECISIONS = "fp32", "tf32", "fp16"
WIDTH, HEADS, LAYERS, VOCABULARY, POSITIONS = 768, 12, 12, 30522, 512


def convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs)]


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *convolution(inputs, width, 1),
            nn.ReLU(inplace=True),
            *convolution(width, width, 3, stride),
            nn.ReLU(inplace=True),
            *convolution(width, 4 * width, 1),
        )
        self.shortcut = nn.Sequential(*([] if inputs == 4 * width else convolution(inputs, 4 * width, 1, stride)))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.body(x).add_(self.shortcut(x)).relu_()


def resnet50() -> nn.Module:
    layers, channels = [*convolution(3, 64, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)], 64
    for width, blocks, stride in (64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2):
        for block in range(blocks):
            layers.append(Bottleneck(channels, width, stride if block == 0 else 1))
            channels = 4 * width
    net = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 1000))
    return net.to(memory_format=torch.channels_last)


class Bert(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(VOCABULARY, WIDTH)
        self.positions = nn.Embedding(POSITIONS, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, 0, "gelu", batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, LAYERS)
        self.pooler = nn.Linear(WIDTH, WIDTH)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        tokens = self.encoder(self.norm(self.words(ids) + self.positions.weight[: ids.shape[1]]))
        return torch.tanh(self.pooler(tokens[:, 0]))


def time_pytorch(net: nn.Module, shape: list[int], precision: str, device: str, seconds: float) -> float:
    """The median milliseconds from an input on the host to an output there, after as long a warm-up."""
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
    x = torch.randint(VOCABULARY, shape) if isinstance(net, Bert) else torch.rand(shape)
    times: list[float] = []
    with torch.inference_mode(), torch.autocast(device, torch.float16, enabled=precision == "fp16"):
        for _ in "warm-up", "timed":
            times = []
            while not times or sum(times) < seconds:
                start = time.perf_counter()
                net(x.to(device)).float().cpu()
                times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trial", action="store_true", help="tiny inputs and PyTorch on the CPU, to try this script")
    parser.add_argument("models", type=Path)
    parser.add_argument("paddock", nargs=argparse.REMAINDER, help="the command that times Paddock")
    options = parser.parse_args()
    device, seconds, batches = ("cpu", 0.0, [1]) if options.trial else ("cuda", 1.5, [1, 64])
    side, tokens = (32, 4) if options.trial else (224, 128)
    print(f"PyTorch {torch.__version__} on {'the CPU' if options.trial else torch.cuda.get_device_name()}\n")
    print("| Model | Precision | Batch | Paddock, ms | PyTorch, ms | Ratio | Target |\n" + "| --- " * 7 + "|")
    for name, build, sizes in ("resnet50", resnet50, [3, side, side]), ("bert", Bert, [tokens]):
        net = build().eval().to(device)
        shapes = [[batch, *sizes] for batch in batches]
        for precision in PRECISIONS[:1] if options.trial else PRECISIONS:
            job = [options.models / name, precision, str(seconds), *("x".join(map(str, shape)) for shape in shapes)]
            printed = subprocess.check_output([*options.paddock, *job], text=True)
            for shape, ours in zip(shapes, map(float, printed.split()), strict=True):
                theirs = time_pytorch(net, shape, precision, device, seconds)
                met = ours <= (0.5 if shape[0] == 1 else 1) * theirs
                verdict = "none" if options.trial else "met" if met else "missed"
                figures = f"{ours:.2f} | {theirs:.2f} | {ours / theirs:.2f}"
                print(f"| {name} | {precision} | {shape[0]} | {figures} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
