import { screen, waitFor } from "@testing-library/react";
import { afterEach, expect, test } from "vitest";
import { apiKey } from "@/api/client";
import { open, problem } from "@/test/app";

const KEY = {
  id: "3f9a1c07be52",
  name: "owner",
  role: "admin",
  requests_per_second: null,
  created: "2026-01-01T00:00:00Z",
  created_by: "anonymous",
  revoked: null,
};
const SECRET = `pdk_${KEY.id}_rest`;
const button = (name: string) => screen.findByRole("button", { name });

afterEach(() => apiKey.set(""));

test("the first key comes with a warning, is shown, and signs the tab in", async () => {
  let closed = false;
  const guarded =
    (reply: () => object) =>
    ({ headers }: Request) =>
      closed && headers.get("Authorization") !== `Bearer ${SECRET}`
        ? problem(401, "UNAUTHENTICATED", "No key came.", "")
        : reply();
  const { user, sent } = open("/access", {
    "GET /api/access": guarded(() => ({ mode: closed ? "keys" : "local", caller: "key:owner", role: "admin" })),
    "GET /api/keys": guarded(() => ({ keys: closed ? [KEY] : [] })),
    "GET /api/audit": guarded(() => ({ entries: [] })),
    "POST /api/keys": () => {
      closed = true;
      return { ...KEY, secret: SECRET };
    },
    "DELETE /api/keys/3f9a1c07be52": problem(409, "IN_USE", "It is the last admin key.", ""),
  });
  await user.click(await button("Make a key"));
  screen.getByText(/refuses every client that has none/);
  await user.type(screen.getByLabelText("Name"), "owner{Enter}");

  expect((await screen.findByRole("group", { name: "Secret" })).textContent).toBe(SECRET);
  expect(sent[0]?.body).toBe('{"name":"owner","role":"admin"}');

  await user.click(await button("Revoke owner"));
  screen.getByText("This tab is signed in with it.");
  await user.click(await button("Revoke"));
  await screen.findByText("It is the last admin key.");
});

test("a lesser role is told what it lacks, and can change its key", async () => {
  apiKey.set("lesser");
  const { user } = open("/access", { "GET /api/access": { mode: "keys", caller: "key:ci", role: "infer" } });
  await screen.findByText(/need the role admin/);
  expect(screen.queryByRole("button", { name: "Make a key" })).toBeNull();

  await user.type(screen.getByLabelText("API key or token"), "greater{Enter}");
  await waitFor(() => expect(sessionStorage.getItem("paddock.key")).toBe("greater"));
});
