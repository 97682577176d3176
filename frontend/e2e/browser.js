import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

function findChromium() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error("Chromium is not on the PATH. Install it, or set CHROMIUM to it.");
  return found;
}

/** A page on the server at `baseURL`. `faults` collects console errors, serious axe findings and outside requests. */
export async function openBrowser(baseURL, options = {}) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({
    baseURL,
    viewport: { width: 1360, height: 850 },
    reducedMotion: "reduce",
    ...options,
  });
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(`Console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`Uncaught: ${error.stack}`));
  page.on("request", (request) => {
    if (!/^(data|blob):/.test(request.url()) && !request.url().startsWith(`${baseURL}/`))
      faults.push(`Asked for ${request.url()}`);
  });

  /** Checks the view as it stands: by axe in both themes, and for overflow in a narrow window. */
  async function audit(view) {
    await page.locator(".loading").waitFor({ state: "detached" });
    if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      const only = colorScheme === "dark" ? { runOnly: ["color-contrast"] } : {};
      const { violations } = await page.evaluate((only) => axe.run({ resultTypes: ["violations"], ...only }), only);
      for (const { id, impact, nodes } of violations.filter(({ impact }) => ["serious", "critical"].includes(impact))) {
        faults.push(`${view}, ${colorScheme}: ${impact} ${id} at ${nodes[0].html}\n${nodes[0].failureSummary}`);
      }
    }
    const size = page.viewportSize();
    await page.setViewportSize({ width: 380, height: 800 });
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
      faults.push(`${view} overflows a narrow window`);
    await page.setViewportSize(size);
  }

  return { browser, page, faults, audit };
}
