import type { components } from "../../generated/api";

export type { paths as Paths } from "../../generated/api";
export type Schemas = components["schemas"];

export type Model = Schemas["Model"];
export type Version = Schemas["Version"];
export type Settings = Schemas["Settings"];
export type Traffic = Schemas["Traffic"];
export type Graph = Schemas["Graph"];
export type Operator = Schemas["GraphOperator"];
export type Pipeline = Schemas["Pipeline"];

/** Enough to name a version. */
export type VersionId = Pick<Version, "model" | "version">;
