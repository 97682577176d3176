import { cloneElement, useId, type ComponentProps, type ReactElement, type ReactNode } from "react";
import { Icon, type IconName } from "./Icon";

interface ButtonProps extends ComponentProps<"button"> {
  icon?: IconName;
  /** Ignores presses, but keeps the focus, which a disabled button would lose. */
  busy?: boolean;
}

export function Button({ icon, busy, className = "", children, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${className}`}
      aria-busy={busy}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <span className="spinner" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = "", ...rest }: ButtonProps & { label: string; icon: IconName }) {
  return <Button className={`quiet icon ${className}`} aria-label={label} title={label} {...rest} />;
}

/** A form that is sent by script. */
export function Form({
  onSubmit,
  className = "stack",
  children,
}: {
  onSubmit: () => void;
  className?: string;
  children: ReactNode;
}) {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
  fault?: string;
  className?: string;
  children: ReactElement<ComponentProps<"input">>;
}

export function Field({ label, hint, fault, className = "", children }: FieldProps) {
  const id = useId();
  const note = fault ?? hint;
  return (
    <div className={`field ${className}`}>
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, "aria-invalid": !!fault, "aria-describedby": note && `${id}-note` })}
      {note && (
        <p id={`${id}-note`} className={fault ? "bad" : "muted"}>
          {note}
        </p>
      )}
    </div>
  );
}

export function Checkbox({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}) {
  return (
    <label className="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}

export function Search({ label, value, onChange }: { label: string; value: string; onChange: (text: string) => void }) {
  return (
    <div className="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}

interface SegmentsProps<T> {
  label: string;
  value: T;
  options: readonly (readonly [value: T, text: string, icon?: IconName])[];
  onChange: (value: T) => void;
}

export function Segments<T extends string>({ label, value, options, onChange }: SegmentsProps<T>) {
  return (
    <div className="segments" role="group" aria-label={label}>
      {options.map(([option, text, icon]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          aria-label={icon && text}
          title={icon && text}
          onClick={() => onChange(option)}
        >
          {icon ? <Icon name={icon} /> : text}
        </button>
      ))}
    </div>
  );
}
