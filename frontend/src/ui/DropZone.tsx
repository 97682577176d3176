import { useEffect, useEffectEvent, useRef, useState } from "react";
import { droppedFiles, pickedFiles } from "@/lib/files";
import { Button } from "./controls";
import { Icon, type IconName } from "./Icon";
import { Problem } from "./states";

interface PickerProps {
  label: string;
  onFiles: (files: File[]) => void;
  className?: string;
  multiple?: boolean;
  folder?: boolean;
  accept?: string;
}

export function FilePicker({ label, onFiles, className, folder, ...options }: PickerProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button className={className} onClick={() => input.current?.click()}>
        {label}
      </Button>
      <input
        ref={input}
        type="file"
        hidden
        aria-label={label}
        {...options}
        {...(folder && { webkitdirectory: "" })}
        onChange={({ target }) => {
          if (target.files?.length) onFiles(pickedFiles(target.files));
          target.value = "";
        }}
      />
    </>
  );
}

interface Props {
  icon: IconName;
  title: string;
  hint: string;
  /** Takes several files and folders, rather than one file. */
  many?: boolean;
  slim?: boolean;
  onFiles: (files: File[]) => void;
}

/** Takes files that are dropped or pasted anywhere in the window, so that a near miss does not leave the page. */
export function DropZone({ icon, title, hint, many, slim, onFiles }: Props) {
  const [over, setOver] = useState(false);
  const [error, setError] = useState<Error | null>(null);
  const take = useEffectEvent((files: File[]) => {
    setError(files.length ? null : new Error("The drop holds no files."));
    if (files.length) onFiles(files);
  });
  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") droppedFiles(event.dataTransfer).then(take, setError);
    };
    const onPaste = ({ clipboardData }: ClipboardEvent) => {
      if (clipboardData?.files.length) take([...clipboardData.files]);
    };
    const options = { signal: listening.signal };
    for (const type of ["dragover", "dragleave", "drop"] as const) window.addEventListener(type, onDrag, options);
    window.addEventListener("paste", onPaste, options);
    return () => listening.abort();
  }, []);
  return (
    <>
      <div className={`dropzone ${over ? "over" : ""} ${slim ? "slim" : ""}`}>
        <Icon name={icon} size={slim ? 18 : 28} />
        <strong>{title}</strong>
        {!slim && <p className="muted">{hint}</p>}
        <div className="row">
          <FilePicker label={many ? "Choose files" : "Choose a file"} multiple={many} onFiles={onFiles} />
          {many && <FilePicker label="Choose a folder" folder onFiles={onFiles} />}
        </div>
      </div>
      <Problem error={error} />
    </>
  );
}
