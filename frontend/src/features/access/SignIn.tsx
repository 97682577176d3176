import { useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { apiKey, keyRefusal, type ApiError } from "@/api/client";
import { Button, Field, Form } from "@/ui/controls";
import { Problem } from "@/ui/states";
import { Card, PageHeader } from "@/ui/surfaces";

/** Takes another key, or none, and forgets what the last one was shown. */
export function useSetKey() {
  const cache = useQueryClient();
  return (key: string) => {
    apiKey.set(key);
    keyRefusal.set(null);
    void cache.resetQueries();
  };
}

export function SignIn({ refusal }: { refusal: ApiError }) {
  return (
    <div className="stack sign-in">
      <PageHeader title="Sign in" about="This server asks for a key." />
      <Card>
        <KeyForm refusal={refusal} />
      </Card>
    </div>
  );
}

export function KeyForm({ refusal }: { refusal: ApiError | null }) {
  const [typed, setTyped] = useState("");
  const setKey = useSetKey();
  const key = typed.trim();
  const fault = /^[!-~]*$/.test(key) ? undefined : "A key has only ASCII letters, digits and punctuation.";
  return (
    <Form onSubmit={() => setKey(key)}>
      <Field label="API key or token" fault={fault} hint="It is kept until you close this tab.">
        <input
          type="password"
          autoComplete="off"
          autoFocus
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      </Field>
      <Problem error={apiKey.get() ? refusal : null} />
      <Button type="submit" className="primary" disabled={!key || !!fault}>
        Sign in
      </Button>
    </Form>
  );
}
