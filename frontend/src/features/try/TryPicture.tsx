import { useState } from "react";
import type { Schemas, Version } from "@/api/types";
import { jpegUrl } from "@/lib/files";
import { Answer } from "@/ui/Answer";
import { Button, Checkbox, Field, Form } from "@/ui/controls";
import { DropZone } from "@/ui/DropZone";
import { Snippets } from "@/ui/Snippets";
import { Loading, Problem } from "@/ui/states";
import { Card } from "@/ui/surfaces";
import { Timing } from "@/ui/Timing";
import { findingsOf } from "./findings";
import { predictPath, usePredictPicture, type PredictOptions } from "./requests";

export function TryPicture({ version, task }: { version: Version; task: Schemas["Task"] }) {
  const [file, setFile] = useState<File>();
  const [options, setOptions] = useState<PredictOptions>(
    task.kind === "semantic-segmentation" ? { mask: "png", draw: true } : {},
  );
  const predict = usePredictPicture(version);
  const { data } = predict;

  const run = (next: { file?: File; options?: PredictOptions }) => {
    const request = { file, options, ...next };
    setFile(request.file);
    setOptions(request.options);
    if (request.file) predict.mutate({ file: request.file, options: request.options });
  };
  const numberField = (key: "topk" | "threshold", label: string, limits: object) =>
    task.options.includes(key) && (
      <Field label={label}>
        <input
          type="number"
          placeholder="Default"
          {...limits}
          value={options[key] ?? ""}
          onChange={({ target }) =>
            setOptions({ ...options, [key]: target.value === "" ? undefined : target.valueAsNumber })
          }
        />
      </Field>
    );

  return (
    <>
      <DropZone
        icon="picture"
        slim={!!file}
        title={file ? "Drop another picture" : "Drop or paste a picture"}
        hint="JPEG, PNG, WebP, BMP, GIF, TIFF or PDF."
        onFiles={([dropped]) => run({ file: dropped })}
      />
      {file && (
        <Card title={file.name} aside={data && <Timing ms={data.ms} />}>
          {predict.isPending && <Loading what="Running" />}
          <Problem error={predict.error} />
          {data?.reply.results.map((result, page) => {
            const url = jpegUrl(result.saliency ?? result.image) ?? data.picture;
            const { width = 1, height = 1 } = result;
            return (
              <Answer
                key={page}
                picture={url ? { url, width, height } : undefined}
                findings={findingsOf(result)}
                none="Nothing was found."
              />
            );
          })}
          <Form className="row bottom" onSubmit={() => run({})}>
            {numberField("topk", "Classes to show", { min: 1 })}
            {numberField("threshold", "Least score", { min: 0, max: 1, step: "any" })}
            <Button type="submit" icon="play" busy={predict.isPending}>
              Run again
            </Button>
            {task.options.includes("saliency") && (
              <Checkbox
                label="Show saliency"
                checked={!!options.saliency}
                onChange={(on) => run({ options: { ...options, saliency: on || undefined } })}
              />
            )}
          </Form>
        </Card>
      )}
      <Snippets call={{ path: predictPath(version, options), body: { files: [file?.name ?? "picture.jpg"] } }} />
    </>
  );
}
