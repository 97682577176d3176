import { useEffect, useId, useRef, useState, type ReactNode } from "react";
import { Button, Field, Form } from "./controls";
import { Problem } from "./states";

interface DialogProps {
  title: string;
  /** The label of the button that submits. */
  action: string;
  /** The request that submitting starts. */
  request: { isPending: boolean; error: Error | null };
  onSubmit: () => void;
  onClose: () => void;
  danger?: boolean;
  disabled?: boolean;
  wide?: boolean;
  children: ReactNode;
}

/** A modal form. It is open for as long as it is rendered. */
export function Dialog({ title, action, request, onSubmit, onClose, danger, disabled, wide, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [opener] = useState(document.activeElement);
  useEffect(() => {
    dialog.current?.showModal();
    return () => (opener as HTMLElement | null)?.focus();
  }, [opener]);
  return (
    <dialog ref={dialog} className={wide ? "wide" : undefined} aria-labelledby={titleId} onClose={onClose}>
      <Form onSubmit={onSubmit}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <Problem error={request.error} />
        <footer>
          <Button onClick={onClose}>Close</Button>
          <Button type="submit" className={danger ? "danger" : "primary"} busy={request.isPending} disabled={disabled}>
            {action}
          </Button>
        </footer>
      </Form>
    </dialog>
  );
}

/** Asks before something is deleted. With `mustType`, the user has to type that first. */
export function ConfirmDelete({ mustType, children, ...rest }: Omit<DialogProps, "action"> & { mustType?: string }) {
  const [typed, setTyped] = useState("");
  return (
    <Dialog action="Delete" danger disabled={typed !== (mustType ?? "")} {...rest}>
      <p>{children}</p>
      {mustType && (
        <Field label="Type its name to confirm">
          <input value={typed} autoComplete="off" onChange={(event) => setTyped(event.target.value)} />
        </Field>
      )}
    </Dialog>
  );
}
