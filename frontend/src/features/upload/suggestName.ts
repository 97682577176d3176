/** A model's name from its folder, its archive or its first file. */
export function suggestName(files: File[]): string {
  const stem = (files[0]?.name.split("/")[0] ?? "").replace(/(\.(tar|gz|tgz|zip|json|ya?ml|pd[a-z]+|info))+$/i, "");
  const name = stem
    .replace(/[_-]infer(ence)?$/, "")
    .replace(/[^\w.-]+/g, "-")
    .replace(/^[.-]+|-+$/g, "")
    .slice(0, 128);
  return name === "" || name === "inference" || name === "__model__" ? "model" : name;
}
