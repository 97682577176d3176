import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vite";
import { defineConfig } from "vitest/config";

const server = process.env.PADDOCK_URL ?? "http://127.0.0.1:8080";

/** Vite collects the licences of code only. */
const fontLicense: Plugin = {
  name: "font-license",
  generateBundle() {
    const source = readFileSync(new URL("node_modules/@fontsource-variable/inter/LICENSE", import.meta.url));
    this.emitFile({ type: "asset", fileName: "assets/font_license.txt", source });
  },
};

export default defineConfig({
  plugins: [fontLicense],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  build: {
    // The first browsers with light-dark().
    target: ["chrome123", "firefox120", "safari17.5"],
    outDir: "generated/dist",
    // Libraries mark modules "use client", which means nothing without a server renderer.
    rolldownOptions: { onwarn: (warning, warn) => warning.code === "MODULE_LEVEL_DIRECTIVE" || warn(warning) },
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    license: { fileName: "assets/licenses.txt" },
  },
  server: {
    proxy: { "^/(api|v2|docs|openapi.json)": { target: server, changeOrigin: true, headers: { origin: server } } },
  },
  test: {
    environment: "happy-dom",
    setupFiles: "src/test/setup.ts",
    include: ["src/**/*.test.{ts,tsx}"],
    unstubGlobals: true,
    maxWorkers: 2,
    testTimeout: 60_000,
  },
});
