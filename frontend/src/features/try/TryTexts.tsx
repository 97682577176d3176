import { useState } from "react";
import type { Schemas, Version } from "@/api/types";
import { plural } from "@/lib/format";
import { Answer } from "@/ui/Answer";
import { Button, Field, Form } from "@/ui/controls";
import { Snippets } from "@/ui/Snippets";
import { Empty, Loading, Problem } from "@/ui/states";
import { Card } from "@/ui/surfaces";
import { Timing } from "@/ui/Timing";
import { findingsOf } from "./findings";
import { predictPath, usePredictTexts } from "./requests";
import { TensorOutput } from "./TensorOutput";

export function TryTexts({ version }: { version: Version }) {
  const [first, setFirst] = useState("The parcel came a day early, and nothing was broken.");
  const [second, setSecond] = useState("");
  const predict = usePredictTexts(version);
  const request: Schemas["Texts"] = { texts: [second ? [first, second] : first] };
  const result = predict.data?.reply.results[0];
  return (
    <>
      <div className="columns">
        <Card title="Input">
          <Form onSubmit={() => predict.mutate(request)}>
            <Field label="Text">
              <textarea rows={4} value={first} onChange={(event) => setFirst(event.target.value)} />
            </Field>
            <Field label="Second text" hint="Only for a model of pairs.">
              <textarea rows={2} value={second} onChange={(event) => setSecond(event.target.value)} />
            </Field>
            <div>
              <Button type="submit" className="primary" icon="play" busy={predict.isPending}>
                Run
              </Button>
            </div>
          </Form>
        </Card>
        <Card title="Answer" aside={predict.data && <Timing ms={predict.data.ms} />}>
          {predict.isIdle && (
            <Empty icon="play" title="Nothing has run yet">
              An example is filled in. Press Run.
            </Empty>
          )}
          {predict.isPending && <Loading what="Running" />}
          <Problem error={predict.error} />
          {result?.embedding && (
            <TensorOutput
              name="embedding"
              datatype="FP32"
              shape={[result.embedding.length]}
              values={result.embedding}
            />
          )}
          {result && !result.embedding && <Answer findings={findingsOf(result)} none="No label applies." />}
          {result?.tokens !== undefined && (
            <p className="muted small">
              The model read {plural(result.tokens, "token")}
              {result.truncated && ", and the rest was cut off"}.
            </p>
          )}
        </Card>
      </div>
      <Snippets call={{ path: predictPath(version, {}), body: { json: JSON.stringify(request) } }} />
    </>
  );
}
