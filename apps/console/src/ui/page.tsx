import "./page.css";
import type { ReactNode } from "react";
import { Link, NavLink } from "react-router";
import type { ApiError } from "../api/client.ts";
import type { Live } from "../api/live.ts";
import { formatClock, formatCount } from "./format.ts";
import { type Children, Empty, Notice } from "./parts.tsx";
import { visible } from "./text.tsx";

export interface Place {
  readonly label: string;
  readonly to: string;
}

interface PageProps extends Children {
  readonly title: string;
  /** The pages above this one. */
  readonly trail?: readonly Place[];
  readonly subtitle?: ReactNode;
  readonly actions?: ReactNode;
  /** What the page shows. It then says when that is no longer current. */
  readonly live?: Live<unknown>;
}

const CONNECTION_LABELS = { connecting: "Connecting", live: "Live", lost: "Disconnected" };

export function Page(props: PageProps): ReactNode {
  const { title, trail, subtitle, actions, live, children } = props;
  const connection = live?.refusal ? undefined : live?.connection;
  return (
    <>
      <title>{`${visible(title)} · Varve`}</title>
      <header className="page-head">
        {trail && (
          <nav aria-label="Above this page">
            {trail.map(({ label, to }) => (
              <Link key={to} to={to}>
                {visible(label)}
              </Link>
            ))}
          </nav>
        )}
        <h1>{visible(title)}</h1>
        {connection && (
          <output className="connection" aria-label="Connection" data-status={connection.status}>
            {CONNECTION_LABELS[connection.status]}
          </output>
        )}
        {subtitle && <p>{subtitle}</p>}
        {actions && <div className="controls">{actions}</div>}
      </header>
      {connection?.status === "lost" && (
        <Notice tone="bad" title="Disconnected">
          {connection.reason} Trying again.
          {live?.receivedAt !== undefined &&
            ` What you see is as of ${formatClock(live.receivedAt)}.`}
        </Notice>
      )}
      <div className="page-body" data-stale={connection && connection.status !== "live"}>
        {children}
      </div>
    </>
  );
}

interface LoadedProps<Value> {
  readonly from: Live<Value>;
  readonly children: (value: Value) => ReactNode;
}

/** Its children once there is a value, and until then the reason why there is none. */
export function Loaded<Value>({ from, children }: LoadedProps<Value>): ReactNode {
  if (from.value !== undefined) return children(from.value);
  return (
    <div className="absent">
      {from.refusal ? (
        <Empty title={headingOf(from.refusal)}>{visible(from.refusal.message)}</Empty>
      ) : from.connection.status === "lost" ? (
        <Empty title="Nothing to show yet">{from.connection.reason}</Empty>
      ) : (
        <Skeleton />
      )}
    </div>
  );
}

export function Skeleton(): ReactNode {
  return (
    <output className="skeleton">
      <span className="unseen">Loading</span>
    </output>
  );
}

function headingOf({ status }: ApiError): string {
  if (status === 401 || status === 403) return "You may not see this";
  return status === 404 ? "Not found" : "The server could not answer this";
}

interface Tab extends Place {
  readonly count?: number;
}

export function Tabs({ tabs }: { readonly tabs: readonly Tab[] }): ReactNode {
  return (
    <nav className="tabs" aria-label="Views">
      {tabs.map(({ label, to, count }) => (
        <NavLink key={to} to={to} end>
          {label}
          {count !== undefined && <span>{formatCount(count)}</span>}
        </NavLink>
      ))}
    </nav>
  );
}

export function NoSuchView(): ReactNode {
  return (
    <div className="absent">
      <Empty title="The console has no view at this address" />
    </div>
  );
}
