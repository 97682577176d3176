"""Drives a server that has the sample model with KServe's clients. Takes its REST port and its gRPC port."""

import asyncio
import sys

import kserve
import numpy as np
from digits import IMAGE, assert_scores


async def check(port: str, grpc_port: str) -> None:
    url = f"http://127.0.0.1:{port}"

    def request(binary: bool) -> kserve.InferRequest:
        image = kserve.InferInput("image", list(IMAGE.shape), "FP32")
        image.set_data_from_numpy(IMAGE, binary_data=binary)
        return kserve.InferRequest("digits", [image], request_id="a", parameters={"binary_data_output": binary})

    async with kserve.InferenceRESTClient(kserve.RESTConfig(protocol="v2")) as rest:
        assert await rest.is_server_live(url) and await rest.is_server_ready(url)
        assert await rest.is_model_ready(url, "digits") and not await rest.is_model_ready(url, "absent")
        for binary in False, True:
            assert_scores((await rest.infer(url, request(binary), "digits")).outputs[0].as_numpy())
    async with kserve.InferenceGRPCClient(f"127.0.0.1:{grpc_port}") as grpc:
        assert await grpc.is_server_live() and await grpc.is_server_ready() and await grpc.is_model_ready("digits")
        for binary in False, True:
            assert_scores((await grpc.infer(request(binary))).outputs[0].as_numpy())
    async with kserve.InferenceRESTClient(kserve.RESTConfig(protocol="v1")) as v1:
        rows = {"instances": IMAGE.tolist()}
        assert await v1.is_server_live(url) and await v1.is_model_ready(url, "digits")
        assert_scores((await v1.infer(url, rows, "digits"))["predictions"])
        explained = await v1.explain(url, "digits", rows)
        assert np.shape(explained["explanations"]) == IMAGE.shape and explained["classes"] == [3]


if __name__ == "__main__":
    asyncio.run(check(*sys.argv[1:]))
