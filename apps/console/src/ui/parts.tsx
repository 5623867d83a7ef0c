// What every page is made of.

import "./parts.css";
import { type ReactNode, type Ref, useId } from "react";

export interface Children {
  readonly children?: ReactNode;
}

interface PanelProps extends Children {
  readonly title: string;
  /** Beside the title: a summary, or controls. */
  readonly aside?: ReactNode;
  readonly tone?: Tone;
  readonly ref?: Ref<HTMLElement>;
}

export function Panel({ title, aside, tone, ref, children }: PanelProps): ReactNode {
  const id = useId();
  return (
    <section ref={ref} className="panel" data-tone={tone} aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

interface NoticeProps extends Children {
  readonly tone: "info" | "warn" | "bad";
  readonly title: string;
  /** What can be done about it. */
  readonly action?: ReactNode;
}

export function Notice({ tone, title, action, children }: NoticeProps): ReactNode {
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : "note"}>
      <p>
        <strong>{title}.</strong> {children}
      </p>
      {action}
    </div>
  );
}

/** Stands where a page's content would, and says why there is none. */
export function Placeholder({ title, children }: Children & { readonly title: string }): ReactNode {
  return (
    <div className="panel placeholder">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Facts({ children }: Children): ReactNode {
  return <dl className="facts">{children}</dl>;
}

export function Fact({ name, children }: Children & { readonly name: string }): ReactNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** A few figures that head a page. */
export function Figures({ children }: Children): ReactNode {
  return <dl className="panel figures">{children}</dl>;
}

interface FigureProps extends Children {
  readonly name: string;
  readonly note?: ReactNode;
  readonly tone?: Tone | false;
}

export function Figure({ name, note, tone, children }: FigureProps): ReactNode {
  return (
    <div data-tone={tone || undefined}>
      <dt>{name}</dt>
      <dd>
        {children}
        {note && <small>{note}</small>}
      </dd>
    </div>
  );
}

export type Tone = "good" | "info" | "warn" | "bad" | "idle";

export function Badge({ tone, children }: Children & { readonly tone: Tone }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** Stands where a panel's content would. */
export function Empty({ title, children }: Children & { readonly title: string }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export interface ButtonProps extends Children {
  /** Without it, the button submits its form. */
  readonly onPress?: () => void;
  /** As text, it says why. */
  readonly unavailable?: boolean | string;
  readonly kind?: "primary" | "danger";
  /** Where the same words stand on many buttons. */
  readonly label?: string;
}

/** An unavailable one keeps the keyboard's focus, which `disabled` would drop. */
export function Button({ onPress, unavailable, kind, label, children }: ButtonProps): ReactNode {
  return (
    <button
      type={onPress ? "button" : "submit"}
      data-kind={kind}
      aria-label={label}
      aria-disabled={Boolean(unavailable)}
      title={typeof unavailable === "string" ? unavailable : undefined}
      onClick={unavailable ? (event) => event.preventDefault() : onPress}
    >
      {children}
    </button>
  );
}

/** A small bar beside a number. `share` is from 0 to 1. */
export function Gauge({ share }: { readonly share: number }): ReactNode {
  return (
    <span className="gauge">
      <span style={{ width: `${share * 100}%` }} />
    </span>
  );
}

interface MeterProps {
  readonly label: string;
  readonly used: number;
  readonly total: number;
}

export function Meter({ label, used, total }: MeterProps): ReactNode {
  return <meter aria-label={label} value={used} max={total} high={total * 0.9} optimum={0} />;
}

export function SettingList({ children }: Children): ReactNode {
  return <ul className="settings">{children}</ul>;
}

interface SettingProps extends Children {
  readonly name: ReactNode;
  readonly description: string;
  readonly action?: ReactNode;
}

/** `children` are its value. */
export function Setting({ name, description, action, children }: SettingProps): ReactNode {
  return (
    <li>
      <p>
        {name}
        <small>{description}</small>
      </p>
      {children && <div>{children}</div>}
      {action}
    </li>
  );
}
