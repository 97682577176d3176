// Merges the parts of the OpenAPI description as the server does, and writes their types to generated/api.ts.
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import openapiTypes, { astToString } from "openapi-typescript";
import { parse } from "yaml";

const parts = new URL("../../src/main/resources/openapi/", import.meta.url);
const generated = new URL("../generated/", import.meta.url);

const isMap = (node) => typeof node === "object" && node !== null && !Array.isArray(node);

function merge(whole, part) {
  for (const [key, node] of Object.entries(part)) {
    whole[key] = isMap(whole[key]) && isMap(node) ? merge(whole[key], node) : node;
  }
  return whole;
}

const description = readdirSync(parts)
  .filter((name) => name.endsWith(".yaml"))
  .sort()
  .map((name) => parse(readFileSync(new URL(name, parts), "utf8")))
  .reduce(merge, {});

const types = astToString(await openapiTypes(description, { defaultNonNullable: false }));
// Renamed into place, since another build may be reading the file.
const draft = new URL(`api.${process.pid}.draft`, generated);
mkdirSync(generated, { recursive: true });
writeFileSync(draft, types);
renameSync(draft, new URL("api.ts", generated));
