import { screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";
import { model, open, problem } from "@/test/app";

const MARKUP = "<b>bold</b>";
const button = (name: string | RegExp) => screen.findByRole<HTMLButtonElement>("button", { name });

test("searching narrows the models, and is kept in the address", async () => {
  const { user } = open("/", { "GET /api/models": { models: [model("det", {}), model("rec", {})] } });
  await user.type(await screen.findByRole("searchbox"), "RE");

  expect(screen.getAllByRole("rowheader").map((cell) => within(cell).getByRole("link").textContent)).toEqual(["rec"]);
  expect(location.search).toBe("?search=RE");
});

test("an error shows its cause, remedy and code, and can be retried", async () => {
  const replies = [problem(503, "UNAVAILABLE", "The server is stopping.", "Ask another replica."), { models: [] }];
  const { user } = open("/", { "GET /api/models": () => replies.shift()! });

  expect((await screen.findByRole("alert")).textContent).toContain(
    "The server is stopping.Ask another replica. UNAVAILABLE",
  );
  await user.click(await button("Try again"));
  await screen.findByRole("heading", { name: "Serve your first model" });
});

test("a 401 asks for a key, which requests then carry and commands leave out", async () => {
  const { user } = open("/", {
    "GET /api/models": ({ headers }: Request) =>
      headers.get("Authorization") === "Bearer s3cret"
        ? { models: [] }
        : problem(401, "UNAUTHENTICATED", "The key is unknown.", ""),
  });
  await user.type(await screen.findByLabelText("API key or token"), "wrong{Enter}");
  await screen.findByText("The key is unknown.");
  await user.type(screen.getByLabelText("API key or token"), "s3cret{Enter}");

  const command = (await screen.findByRole("group", { name: "Command" })).textContent;
  expect(command).toContain("$PADDOCK_API_KEY");
  expect(command).not.toContain("s3cret");
});

test("64-bit integers go and come digit for digit, and names stay text", async () => {
  const { user, sent } = open("/models/ids/try", {
    "GET /api/models/ids": model("ids", { inputs: [{ name: "id", datatype: "INT64", shape: [-1] }] }),
    "POST /v2/models/ids/versions/1/infer": new Response(
      `{"outputs":[{"name":"${MARKUP}","datatype":"INT64","shape":[1],"data":[9007199254740995]}]}`,
    ),
  });
  const values = await screen.findByLabelText("Values");
  await user.type(values, ".5");
  expect((await button("Run")).disabled).toBe(true);
  await user.clear(values);
  await user.type(values, "9007199254740993");
  await user.click(await button("Run"));

  expect((await screen.findByRole("group", { name: MARKUP })).textContent).toBe(`${MARKUP}INT64 19007199254740995`);
  expect(sent[0]?.body).toBe('{"inputs":[{"name":"id","datatype":"INT64","shape":[1],"data":[9007199254740993]}]}');
});

test("an idle version is loaded to learn its inputs", async () => {
  let loaded = false;
  open("/models/idle/try", {
    "GET /api/models/idle": () =>
      model(
        "idle",
        loaded ? { inputs: [{ name: "x", datatype: "FP32", shape: [-1, 2] }] } : { state: "idle", inputs: undefined },
      ),
    "GET /v2/models/idle/versions/1": () => ({ loaded: (loaded = true) }),
  });

  expect((await screen.findByLabelText<HTMLInputElement>("Shape")).value).toBe("1, 2");
});

test("a segmenter's classes are listed with their shares of the picture", async () => {
  const classes = [
    { cls_id: 0, label: "sky", pixels: 3, color: "#000080" },
    { cls_id: 1, label: "field", pixels: 1, color: "#008000" },
  ];
  const { user } = open("/models/land/try", {
    "GET /api/models/land": model("land", {
      task: { kind: "semantic-segmentation", labels: [], options: ["draw", "mask"] },
    }),
    "POST /api/models/land/versions/1/predict": ({ url }: Request) => ({
      results: url.endsWith("mask=png&draw=true") ? [{ width: 2, height: 2, classes, image: "AA==" }] : [],
    }),
  });
  await user.upload(await screen.findByLabelText("Choose a file"), new File(["png"], "a.png", { type: "image/png" }));

  expect((await screen.findByRole("list", { name: "Findings" })).textContent).toBe("sky75%field25%");
  expect(screen.getByAltText("What was sent").getAttribute("src")).toBe("data:image/jpeg;base64,AA==");
});

test("a detector's boxes are drawn over the picture", async () => {
  const boxes = [{ cls_id: 3, label: "cart", score: 0.75, coordinate: [10, 20, 30, 40] }];
  const { user } = open("/models/shapes/try", {
    "GET /api/models/shapes": model("shapes", { task: { kind: "object-detection", labels: [], options: [] } }),
    "POST /api/models/shapes/versions/1/predict": { results: [{ width: 100, height: 50, boxes }] },
  });
  await user.upload(await screen.findByLabelText("Choose a file"), new File(["png"], "a.png", { type: "image/png" }));

  expect((await screen.findByRole("list", { name: "Findings" })).textContent).toBe("cart75%");
  expect(document.querySelector("polygon")?.getAttribute("points")).toBe("10,20 30,20 30,40 10,40");
});

test("parameters sort by a column, both ways", async () => {
  const parameter = (name: string, size: number) => ({
    name,
    datatype: "FP32",
    shape: [size],
    used: true,
    non_finite: 0,
    min: 0,
    max: 1,
    mean: 0.5,
    histogram: [size],
  });
  const { user } = open("/models/m/parameters", {
    "GET /api/models/m": model("m", {}),
    "GET /api/models/m/versions/1/parameters": {
      parameters: [parameter("w10", 5), parameter("w2", 100), parameter("w1", 20)],
    },
  });
  const names = async () => (await screen.findAllByRole("rowheader")).map((cell) => cell.textContent.trim());

  expect(await names()).toEqual(["w1", "w2", "w10"]);
  await user.click(await button("Elements"));
  expect(await names()).toEqual(["w10", "w1", "w2"]);
  await user.click(await button("Elements"));
  expect(await names()).toEqual(["w2", "w1", "w10"]);
});

test("deleting a model needs its name, and shows a refusal", async () => {
  const { user, sent } = open("/models/det/versions", {
    "GET /api/models/det": model("det", {}),
    "DELETE /api/models/det": problem(409, "IN_USE", "The pipeline ocr uses it.", "Delete that first."),
  });
  await user.click(await button("Delete this model"));
  await user.click(await button("Delete"));
  expect(sent).toEqual([]);

  await user.type(screen.getByLabelText("Type its name to confirm"), "det{Enter}");
  await within(screen.getByRole("dialog")).findByText("The pipeline ocr uses it.");
});

test("a pipeline is assembled from the likely models, and reads a page", async () => {
  const pipeline = { name: "ocr", type: "ocr", detector: "v4_det", recognizer: "v4_rec" };
  const page = { width: 9, height: 9, rec_texts: [MARKUP], rec_scores: [0.5], rec_polys: [[[0, 0]]], image: "AA==" };
  const { user, sent } = open("/pipelines", {
    "GET /api/models": { models: [model("recommender", {}), model("v4_det", {}), model("v4_rec", {})] },
    "GET /api/pipelines": { pipelines: [] },
    "PUT /api/pipelines/ocr": pipeline,
    "GET /api/pipelines/ocr": pipeline,
    "POST /api/pipelines/ocr/predict": ({ url }: Request) => ({ results: url.endsWith("draw=true") ? [page] : [] }),
  });
  await user.click(await button("Assemble a pipeline"));
  await waitFor(() => expect(screen.getByLabelText<HTMLSelectElement>("Recogniser").value).toBe("v4_rec"));
  await user.click(await button("Save"));
  await user.upload(
    await screen.findByLabelText("Choose a file"),
    new File(["%PDF"], "scan.pdf", { type: "application/pdf" }),
  );

  expect(JSON.parse(sent[0]!.body)).toEqual(pipeline);
  expect((await screen.findByRole("list", { name: "Findings" })).textContent).toBe(`${MARKUP}50%`);
});
