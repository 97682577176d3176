import { useRef, useState, type ReactNode } from "react";
import { apiKey } from "@/api/client";
import { curl, python, type Call } from "@/lib/snippets";
import { useStore } from "@/lib/store";
import { Button, Segments } from "./controls";
import { Card } from "./surfaces";
import { toast } from "./Toast";

export function Copyable({ label, text, children }: { label: string; text: string; children?: ReactNode }) {
  const block = useRef<HTMLPreElement>(null);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast("Copied");
    } catch {
      // There is no clipboard API over plain HTTP.
      getSelection()?.selectAllChildren(block.current!);
      toast(document.execCommand("copy") ? "Copied" : "Selected. Copy it with the keyboard.");
    }
  };
  return (
    <div className="stack tight">
      <pre ref={block} tabIndex={0} role="group" aria-label={label}>
        {text}
      </pre>
      <div className="row">
        <Button className="compact" icon="copy" onClick={() => void copy()}>
          Copy
        </Button>
        {children}
      </div>
    </div>
  );
}

/** A call as curl and as Python. The key is read from the environment, so that it is never copied. */
export function Snippets({
  title = "The same call",
  call,
  children,
}: {
  title?: string;
  call: Call;
  children?: ReactNode;
}) {
  const [language, setLanguage] = useState<"curl" | "python">("curl");
  const withKey = !!useStore(apiKey);
  return (
    <Card
      title={title}
      aside={
        <Segments
          label="Language"
          value={language}
          options={[
            ["curl", "curl"],
            ["python", "Python"],
          ]}
          onChange={setLanguage}
        />
      }
    >
      <Copyable label="Command" text={{ curl, python }[language](call, location.origin, withKey)}>
        {children}
      </Copyable>
    </Card>
  );
}
