"""Runs one model in one of the peers, for as long as `compare.py` asks. `worker.py` describes the exchange."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Inputs = dict[str, NDArray[Any]]
Inference = Callable[[], NDArray[np.float32]]


def paddle_inference(file: Path, inputs: Inputs, threads: int, options: dict[str, Any]) -> Inference:
    from paddle import inference

    config = inference.Config(str(file), str(file.with_suffix(".pdiparams")))
    config.disable_glog_info()
    config.set_cpu_math_library_num_threads(threads)
    for method, arguments in options.items():
        getattr(config, method)(*arguments)
    predictor = inference.create_predictor(config)
    feeds = [(predictor.get_input_handle(name), array) for name, array in inputs.items()]
    output = predictor.get_output_names()[0]

    def run() -> NDArray[np.float32]:
        for handle, array in feeds:
            handle.copy_from_cpu(array)
        predictor.run()
        return np.asarray(predictor.get_output_handle(output).copy_to_cpu())

    return run


def onnx_runtime(file: Path, inputs: Inputs, threads: int, options: dict[str, Any]) -> Inference:
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    if options.get("static"):
        for declared in onnxruntime.InferenceSession(file, settings).get_inputs():
            for size, actual in zip(declared.shape, inputs[declared.name].shape, strict=True):
                if isinstance(size, str):
                    settings.add_free_dimension_override_by_name(size, actual)
    session = onnxruntime.InferenceSession(file, settings, ["CPUExecutionProvider"])
    return lambda: session.run(None, inputs)[0]


def open_vino(file: Path, inputs: Inputs, threads: int, options: dict[str, Any]) -> Inference:
    import openvino

    core = openvino.Core()
    model = core.read_model(file)
    model.reshape({name: list(array.shape) for name, array in inputs.items()})
    request = core.compile_model(model, "CPU", options | {"INFERENCE_NUM_THREADS": threads}).create_infer_request()
    return lambda: request.infer(inputs, share_inputs=True, share_outputs=True)[0]


def main() -> None:
    # The libraries print to standard output, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    job = json.loads(sys.stdin.readline())
    inputs = {each["name"]: np.fromfile(each["file"], each["dtype"]).reshape(each["shape"]) for each in job["inputs"]}
    load = {"paddle": paddle_inference, "onnxruntime": onnx_runtime, "openvino": open_vino}[job["engine"]]
    run = load(Path(job["model"]), inputs, job["threads"], job["options"])
    for line in sys.stdin:
        answer = run()
        times: list[float] = []
        while not times or sum(times) < float(line):
            start = time.perf_counter()
            answer = run()
            times.append((time.perf_counter() - start) * 1000)
        answer.tofile(job["answer"])
        print(json.dumps({"shape": answer.shape, "times": times}), file=replies, flush=True)


if __name__ == "__main__":
    main()
