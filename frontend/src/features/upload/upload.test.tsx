import { act, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { open } from "@/test/app";
import { suggestName } from "./suggestName";

test.each([
  ["PP-OCRv4_mobile_det_infer.tar", "PP-OCRv4_mobile_det"],
  ["my model (2)/inference.json", "my-model-2"],
  ["ernie-3.0.tar.gz", "ernie-3.0"],
  ["inference.pdmodel", "model"],
  ["模型.zip", "model"],
])("%s suggests the name %s", (file, name) => {
  expect(suggestName([{ name: file } as File])).toBe(name);
});

test("an upload shows its progress, and can be cancelled", async () => {
  const request = {
    upload: {} as { onprogress: (event: { loaded: number; total: number }) => void },
    open: vi.fn(),
    send: vi.fn(),
    setRequestHeader: vi.fn(),
    onabort() {},
    abort: vi.fn(() => request.onabort()),
  };
  vi.stubGlobal("XMLHttpRequest", function () {
    return request;
  });
  const { user } = open("/upload", { "GET /api/models": { models: [] } });
  await user.upload(screen.getByLabelText("Choose files"), new File(["weights"], "tiny.tar"));
  await user.click(screen.getByLabelText(/^Stage it/));
  await user.click(screen.getByRole("button", { name: "Upload" }));
  const bar = await screen.findByRole("progressbar");
  act(() => request.upload.onprogress({ loaded: 1, total: 4 }));

  expect(request.open).toHaveBeenCalledWith("POST", "/api/models/tiny/versions?stage=true");
  expect(bar.getAttribute("aria-valuenow")).toBe("25");

  await user.click(screen.getByRole("button", { name: "Cancel" }));
  await screen.findByRole("button", { name: "Upload" });
  expect(request.abort).toHaveBeenCalledOnce();
  expect(screen.queryByRole("alert")).toBeNull();
});
