/** A POST, to be written as a command. Its body is JSON, in place or in a file, or else uploaded files. */
export interface Call {
  path: string;
  body: { json: string } | { jsonFile: string } | { files: string[] };
}

/** One word for a POSIX shell, whatever it holds. */
export const shellWord = (text: string) =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

/** Every JSON string is a Python string too. */
const pythonString = (text: string) => JSON.stringify(text);

/** In a form field, curl gives a meaning to commas and semicolons unless the name is quoted for curl as well. */
const formFile = (name: string) => (/^[\w.][\w./-]*$/.test(name) ? name : `"${name.replace(/["\\]/g, "\\$&")}"`);

const JSON_TYPE = "application/json";

export function curl({ path, body }: Call, origin: string, withKey: boolean): string {
  const options =
    "files" in body
      ? body.files.map((name) => `-F ${shellWord(`file=@${formFile(name)}`)}`)
      : [`-H 'Content-Type: ${JSON_TYPE}'`, `-d ${shellWord("json" in body ? body.json : `@${body.jsonFile}`)}`];
  const key = withKey ? ['-H "Authorization: Bearer $PADDOCK_API_KEY"'] : [];
  return [`curl ${shellWord(origin + path)}`, ...key, ...options].join(" \\\n  ");
}

export function python({ path, body }: Call, origin: string, withKey: boolean): string {
  const open = (name: string) => `open(${pythonString(name)}, "rb")`;
  const headers = [
    ...("files" in body ? [] : [`"Content-Type": "${JSON_TYPE}"`]),
    ...(withKey ? ['"Authorization": "Bearer " + os.environ["PADDOCK_API_KEY"]'] : []),
  ];
  const content =
    "files" in body
      ? `files=[${body.files.map((name) => `("file", ${open(name)})`).join(", ")}]`
      : "json" in body
        ? `json=${pythonLiteral(body.json)}`
        : `data=${open(body.jsonFile)}`;
  const parts = [pythonString(origin + path), ...(headers.length ? [`headers={${headers.join(", ")}}`] : []), content];
  return [
    `${withKey ? "import os\n" : ""}import requests\n`,
    "reply = requests.post(",
    ...parts.map((part) => `    ${part},`),
    ")",
    "print(reply.json())",
  ].join("\n");
}

/** Rewrites the text rather than parse it, which would round 64-bit integers. */
function pythonLiteral(json: string): string {
  const spelling: Record<string, string> = { true: "True", false: "False", null: "None", ",": ", ", ":": ": " };
  return json.replace(/"(?:[^"\\]|\\.)*"|true|false|null|[,:]/g, (token) => spelling[token] ?? token);
}
