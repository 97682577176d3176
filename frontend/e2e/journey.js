// Drives a fresh server as a user would. Usage: node journey.js CHECKPOINT_FOLDER URL
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openBrowser } from "./browser.js";

const [checkpoint, url] = process.argv.slice(2);
const digits = fileURLToPath(new URL("../../models/digits", import.meta.url));
const ocr = fileURLToPath(new URL("../../src/test/resources/ocr", import.meta.url));
const MARKUP = "<img src=x onerror=alert(1)>";
const FIRST_LOAD_LIMIT = 300_000;

const { browser, page, faults, audit } = await openBrowser(url);
const scratch = mkdtempSync(join(tmpdir(), "paddock-dashboard-"));

const button = (name) => page.getByRole("button", { name, exact: true });
const link = (name) => page.getByRole("link", { name, exact: true });
const see = (text) => page.getByText(text).first().waitFor();
const confirm = async (name) => {
  await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
};
const ask = async (path) => (await fetch(url + path)).json();
const digitsFile = (name, edit) => {
  const content = readFileSync(join(digits, name));
  return { name, mimeType: "application/octet-stream", buffer: edit ? Buffer.from(edit(String(content))) : content };
};

async function upload(name, files) {
  await link("Upload").click();
  await page
    .locator(`input[aria-label="${typeof files === "string" ? "Choose a folder" : "Choose files"}"]`)
    .setInputFiles(files);
  await page.getByLabel("Model name").fill(name);
  await button("Upload").click();
}

/** The browser logs every 4xx, even one that the page asked for and explains. */
function expectOneRefusal() {
  const logged = faults.findIndex((fault) => fault.includes("status of 400"));
  assert.notEqual(logged, -1);
  faults.splice(logged, 1);
}

async function makeKey(name, earlierSecret = "none") {
  await button("Make a key").click();
  await page.getByLabel("Name").fill(name);
  await confirm("Make the key");
  const shown = page.getByRole("group", { name: "Secret" }).filter({ hasNotText: earlierSecret });
  return (await shown.textContent()).match(/pdk_\w{61}/)[0];
}

async function runCopiedCommand() {
  const command = await page.getByRole("group", { name: "Command" }).textContent();
  return JSON.parse(execFileSync("sh", ["-c", command], { cwd: scratch, stdio: "pipe" }));
}

const steps = {
  async "The first load is small, and teaches the first step"() {
    await page.goto("/");
    await see("Serve your first model");
    const sizes = await page.evaluate(async () => {
      await document.fonts.ready;
      return performance.getEntries().map((entry) => entry.encodedBodySize ?? 0);
    });
    const total = sizes.reduce((sum, size) => sum + size, 0);
    console.log(`  ${Math.round(total / 1000)} kB`);
    assert.ok(total > 0 && total < FIRST_LOAD_LIMIT);
    await audit("No models");
  },

  async "A refusal lists the missing operators"() {
    await upload("broken", [
      digitsFile("inference.json", (text) => text.replaceAll("1.relu", "1.frob")),
      digitsFile("inference.pdiparams"),
    ]);
    await page.getByRole("list", { name: "Missing operators" }).getByText("frob").waitFor();
    await see("UNSUPPORTED_OPERATOR");
    expectOneRefusal();
    await audit("Refusal");
  },

  async "A checkpoint leads to choosing its outputs"() {
    await upload("classifier", checkpoint);
    await page.getByLabel("Name of output 1").fill("scores");
    expectOneRefusal();
    await audit("Choosing outputs");
    await button("Create the version").click();
    await see("Version 1 of classifier is serving");
    const { inputs, outputs } = await ask("/v2/models/classifier");
    assert.deepEqual(
      [...inputs, ...outputs].map(({ name }) => name),
      ["image", "scores"],
    );
    await audit("Uploaded");
  },

  async "The example runs, and so does its command"() {
    await link("Try it").click();
    await button("Run").click();
    await page.getByRole("group", { name: "scores", exact: true }).getByText("FP32 1×4").waitFor();
    assert.deepEqual((await runCopiedCommand()).outputs[0].shape, [1, 4]);
    await audit("Tensors");
  },

  async "A picture gets labels, which stay text"() {
    const labels = digitsFile("inference.yml", (text) => text.replace("'7'", `'${MARKUP}'`));
    await upload("digits", [digitsFile("inference.json"), digitsFile("inference.pdiparams"), labels]);
    await link("Try it").click();
    const picture = join(scratch, `it's a "7"; $(touch x), surely.png`);
    writeFileSync(picture, Buffer.from(await page.evaluate(drawSeven), "base64"));
    await page.locator('input[aria-label="Choose a file"]').setInputFiles(picture);
    await page.getByRole("list", { name: "Findings" }).getByText(MARKUP).waitFor();
    assert.ok((await runCopiedCommand()).results[0].label_names.includes(MARKUP));
    await page.getByLabel("Show saliency").check();
    await page.locator('img[src^="data:image/jpeg"]').waitFor();
    await audit("Picture");
  },

  async "The graph is profiled, walked by keyboard and cut"() {
    await link("Graph").click();
    await button("Profile").click();
    await confirm("Run");
    await see("Slowest operators");
    await page.getByRole("application").press("End");
    await page.getByRole("application").press("ArrowUp");
    await page.getByRole("heading", { name: "softmax" }).waitFor();
    await audit("Graph");
    await page.getByRole("searchbox").fill("flatten");
    await page.getByRole("region", { name: "Search results" }).getByRole("button").first().click();
    await button("Use as output").click();
    await page.getByRole("searchbox").clear();
    await button("Remove fetch_name_0").click();
    await see("Keeps 16 of 19 operators");
    await page.getByLabel("Name of output 1").fill("features");
    await audit("Cut");
    await button("Create a staged version").click();
    await page.waitForURL(/version=2/);
    assert.deepEqual(
      (await ask("/v2/models/digits/versions/2")).outputs.map(({ name }) => name),
      ["features"],
    );
    await button("Optimised").click();
    await see("left after each pass");
  },

  async "A deep link opens the parameters, and one downloads"() {
    await page.goto("/models/digits/parameters?sort=elements&order=descending&search=linear");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page
        .getByRole("button", { name: /^Download/ })
        .first()
        .click(),
    ]);
    assert.equal(download.suggestedFilename(), "linear_0.w_0.npy");
    assert.equal(readFileSync(await download.path(), "latin1").slice(1, 6), "NUMPY");
    await audit("Parameters");
  },

  async "Versions are compared, named, shadowed and given a canary"() {
    await link("Versions").click();
    await button("Compare version 2").click();
    await button("Compare").click();
    await see("Versions 2 and 1 differ");
    await audit("Compare");
    await confirm("Close");
    await button("Give version 1 an alias").click();
    await page.getByLabel("Alias", { exact: true }).fill("stable");
    await confirm("Save");
    await button("Start a shadow").click();
    await button("End the shadow").click();
    await page.getByLabel(/^Weight/).fill("25");
    await button("Start a canary").click();
    await see("Canary 25%");
    const { canary, aliases } = await ask("/api/models/digits");
    assert.deepEqual({ canary, aliases }, { canary: { version: 2, weight: 0.25 }, aliases: { stable: 1 } });
    await audit("Versions");
    await button("Roll back").click();
    await confirm("Roll back");
    assert.equal((await ask("/api/models/digits")).canary, null);
  },

  async "The other views show what happened"() {
    await link("Overview").click();
    await see("inference.pdiparams");
    await audit("Overview");
    await link("Monitor").click();
    await page.getByRole("region", { name: "Busiest models" }).getByText("digits").waitFor();
    await audit("Monitor");
    await link("Models").click();
    await link("classifier").waitFor();
    await audit("Models");
  },

  async "A version and a model are deleted"() {
    await link("digits").click();
    await link("Versions").click();
    await button("Delete version 2").click();
    await confirm("Delete");
    assert.deepEqual(
      (await ask("/api/models/digits")).versions.map(({ version }) => version),
      [1],
    );
    await button("Delete this model").click();
    await page.getByLabel("Type its name to confirm").fill("digits");
    await audit("Delete");
    await confirm("Delete");
    await link("classifier").waitFor();
    assert.deepEqual(
      (await ask("/api/models")).models.map(({ name }) => name),
      ["classifier"],
    );
  },

  async "A pipeline is assembled, reads a page and is deleted"() {
    for (const role of ["detector", "recognizer"]) {
      await upload(role, join(ocr, role));
      await see(`Version 1 of ${role} is serving`);
    }
    await link("Pipelines").click();
    await button("Assemble a pipeline").click();
    await audit("Assembling");
    await confirm("Save");
    await page.locator('input[aria-label="Choose a file"]').setInputFiles(join(ocr, "page.png"));
    await see("round trip");
    const [{ result }] = JSON.parse(readFileSync(join(ocr, "pipeline.json")));
    assert.deepEqual(await page.locator("bdi").allTextContents(), result.rec_texts);
    await audit("Pipeline");
    await button("Delete").click();
    await confirm("Delete");
    await see("Read text with two models");
  },

  async "The first key closes the server, and signs the tab in"() {
    await link("Access").click();
    const admin = await makeKey("first");
    assert.equal((await ask("/api/models")).code, "UNAUTHENTICATED");
    await see("DELETE /api/pipelines/");
    await audit("Access");

    const second = await makeKey("second", admin);
    const statusOfSecond = async () =>
      (await fetch(`${url}/api/models`, { headers: { Authorization: `Bearer ${second}` } })).status;
    assert.equal(await statusOfSecond(), 200);
    await button("Revoke second").click();
    await confirm("Revoke");
    assert.equal(await statusOfSecond(), 401);

    await link("Models").click();
    await link("classifier").waitFor();
    const signedOutAt = faults.length;
    await button("Sign out").click();
    await page.getByLabel("API key or token").fill(admin);
    await audit("Signing in");
    await button("Sign in").click();
    await link("classifier").waitFor();
    // Each request of the view was refused in between.
    faults.push(...faults.splice(signedOutAt).filter((fault) => !fault.includes("status of 401")));
  },
};

function drawSeven() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 112, height: 112 });
  const pen = Object.assign(canvas.getContext("2d"), { strokeStyle: "white", lineWidth: 11, lineCap: "round" });
  pen.fillRect(0, 0, 112, 112);
  pen.stroke(new Path2D("M32 26H82L48 92"));
  return canvas.toDataURL().split(",")[1];
}

try {
  for (const [name, step] of Object.entries(steps)) {
    console.log(name);
    await step();
  }
} catch (failure) {
  faults.push(failure.stack, `The page showed:\n${await page.locator("body").ariaSnapshot()}`);
} finally {
  await browser.close();
  rmSync(scratch, { recursive: true });
}
faults.forEach((fault) => console.error(fault));
process.exitCode = faults.length ? 1 : 0;
