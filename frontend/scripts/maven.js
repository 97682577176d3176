// What Maven runs: installs the packages if the lock file has changed, then builds into the given folder.
import { execSync, execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const STAMP = "node_modules/.installed";
const LOCK = "generated/installing";
const ABANDONED_AFTER_MS = 10 * 60_000;

const wanted = createHash("sha256")
  .update(readFileSync("package-lock.json"))
  .update(`${process.platform} ${process.arch}`)
  .digest("hex");
const installed = () => existsSync(STAMP) && readFileSync(STAMP, "utf8") === wanted;
const unlock = () => rmSync(LOCK, { recursive: true, force: true });

/** Two builds share node_modules, and only one may fill it. */
function tryLock() {
  try {
    mkdirSync(LOCK);
    writeFileSync(`${LOCK}/pid`, String(process.pid));
    return true;
  } catch (error) {
    if (error.code !== "EEXIST") throw error;
    if (abandoned()) unlock();
    return false;
  }
}

function abandoned() {
  try {
    if (Date.now() - statSync(LOCK).mtimeMs > ABANDONED_AFTER_MS) return true;
    process.kill(Number(readFileSync(`${LOCK}/pid`, "utf8")), 0);
    return false;
  } catch (error) {
    return error.code === "ESRCH";
  }
}

mkdirSync("generated", { recursive: true });
while (!installed()) {
  if (!tryLock()) {
    await sleep(500);
    continue;
  }
  try {
    if (!installed()) execSync("npm ci --include=dev --prefer-offline", { stdio: "inherit" });
    writeFileSync(STAMP, wanted);
  } finally {
    unlock();
  }
}

const vite = [
  "node_modules/vite/bin/vite.js",
  "build",
  "--logLevel=warn",
  "--emptyOutDir",
  "--outDir",
  process.argv[2],
];
execFileSync(process.execPath, vite, { stdio: "inherit", env: { ...process.env, NODE_ENV: "production" } });
