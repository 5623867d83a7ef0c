// What every page is made of.

import "./parts.css";
import { type ReactNode, useId } from "react";
import type { Live } from "../api/live.ts";

interface Children {
  readonly children?: ReactNode;
}

interface PageProps extends Children {
  readonly title: string;
  readonly subtitle?: ReactNode;
  /** For a page that follows a feed: it then says when what it shows is no longer current. */
  readonly live?: Live<unknown>;
}

const CONNECTION_LABELS = { connecting: "Connecting", live: "Live", lost: "Disconnected" };

export function Page({ title, subtitle, live, children }: PageProps): ReactNode {
  const connection = live?.connection;
  return (
    <>
      <title>{`${title} · Varve`}</title>
      <header className="page-head">
        <h1>{title}</h1>
        {connection && (
          <output className="connection" aria-label="Connection" data-status={connection.status}>
            {CONNECTION_LABELS[connection.status]}
          </output>
        )}
        <p>{subtitle}</p>
      </header>
      {connection?.status === "lost" && (
        <Notice tone="bad" title="Disconnected">
          {connection.reason} Trying again.
          {live?.receivedAt !== undefined &&
            ` What you see is as of ${new Date(live.receivedAt).toLocaleTimeString()}.`}
        </Notice>
      )}
      <div className="page-body" data-stale={connection && connection.status !== "live"}>
        {children}
      </div>
    </>
  );
}

interface PanelProps extends Children {
  readonly title: string;
  /** Beside the title: a summary, or controls. */
  readonly aside?: ReactNode;
}

export function Panel({ title, aside, children }: PanelProps): ReactNode {
  const id = useId();
  return (
    <section className="panel" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

interface NoticeProps extends Children {
  readonly tone: "info" | "bad";
  readonly title: string;
}

export function Notice({ tone, title, children }: NoticeProps): ReactNode {
  return (
    <p className="notice" data-tone={tone} role={tone === "bad" ? "alert" : "note"}>
      <strong>{title}.</strong> {children}
    </p>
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

interface ButtonProps extends Children {
  readonly onPress: () => void;
  readonly unavailable?: boolean;
}

/** An unavailable one keeps the keyboard's focus, which `disabled` would drop. */
export function Button({ onPress, unavailable = false, children }: ButtonProps): ReactNode {
  return (
    <button type="button" aria-disabled={unavailable} onClick={unavailable ? undefined : onPress}>
      {children}
    </button>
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
