import "./fields.css";
import { type ComponentProps, type ReactNode, useEffect, useId, useRef, useState } from "react";
import type { Children } from "./parts.tsx";
import { useView } from "./use-view.ts";

const TYPING_PAUSE_MS = 150;

interface Labelled {
  readonly label: string;
  readonly hint?: ReactNode;
}

interface FrameProps extends Labelled {
  readonly control: (props: { id: string; "aria-describedby"?: string }) => ReactNode;
}

function Frame({ label, hint, control }: FrameProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

const PLAIN = { autoComplete: "off", autoCapitalize: "off", spellCheck: false } as const;

export function Input({ label, hint, ...rest }: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <Frame label={label} hint={hint} control={(ids) => <input {...PLAIN} {...ids} {...rest} />} />
  );
}

export function TextArea({
  label,
  hint,
  ...rest
}: Labelled & ComponentProps<"textarea">): ReactNode {
  return (
    <Frame
      label={label}
      hint={hint}
      control={(ids) => <textarea {...PLAIN} {...ids} {...rest} />}
    />
  );
}

interface SelectProps extends Labelled, ComponentProps<"select"> {
  /** Each value, and its words. */
  readonly options: Readonly<Record<string, string>>;
}

export function Select({ label, hint, options, ...rest }: SelectProps): ReactNode {
  const choices = Object.entries(options).map(([value, words]) => (
    <option key={value} value={value}>
      {words}
    </option>
  ));
  return (
    <Frame
      label={label}
      hint={hint}
      control={(ids) => (
        <select {...ids} {...rest}>
          {choices}
        </select>
      )}
    />
  );
}

/** Fields side by side. */
export function Row({ children }: Children): ReactNode {
  return <div className="field-row">{children}</div>;
}

interface SwitchProps<Value extends string> {
  readonly label: string;
  readonly options: Readonly<Partial<Record<Value, string>>>;
  readonly value: Value;
  readonly onChange: (value: Value) => void;
}

/** One of a few choices, all in view. */
export function Switch<Value extends string>(props: SwitchProps<Value>): ReactNode {
  const { label, options, value, onChange } = props;
  const name = useId();
  return (
    <fieldset className="switch">
      <legend className="unseen">{label}</legend>
      {(Object.keys(options) as Value[]).map((each) => (
        <label key={each}>
          <input
            type="radio"
            name={name}
            checked={each === value}
            onChange={() => onChange(each)}
          />
          {options[each]}
        </label>
      ))}
    </fieldset>
  );
}

/** Narrows a list as one types, through `?q=`. */
export function Filter({ label }: { readonly label: string }): ReactNode {
  const view = useView();
  const inUrl = view.get("q") ?? "";
  const [typed, setTyped] = useState<string>();
  if (typed === inUrl) setTyped(undefined);
  const pause = useRef(0);
  useEffect(() => () => clearTimeout(pause.current), []);
  return (
    <input
      {...PLAIN}
      type="search"
      className="filter"
      aria-label={label}
      placeholder={label}
      maxLength={255}
      value={typed ?? inUrl}
      onChange={({ target: { value } }) => {
        setTyped(value);
        clearTimeout(pause.current);
        pause.current = window.setTimeout(() => view.set({ q: value }), TYPING_PAUSE_MS);
      }}
    />
  );
}

/** A form's values by name: empty for a field that it does not have. */
export type Values = (name: string) => string;

export function valuesOf(form: HTMLFormElement): Values {
  const data = new FormData(form);
  return (name) => {
    const value = data.get(name);
    return typeof value === "string" ? value : "";
  };
}
