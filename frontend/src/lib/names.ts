/** Why a model, a pipeline or a key cannot have this name. An empty one is left to the form. */
export function nameFault(name: string): string | undefined {
  if (name === "" || /^\w[\w.-]{0,127}$/.test(name)) return undefined;
  return "Use up to 128 ASCII letters, digits, _ . and -, starting with a letter, a digit or _.";
}
