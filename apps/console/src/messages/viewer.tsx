// Shows what users sent. All of it goes into the page as text, and none of it is ever parsed into values.

import "./viewer.css";
import type { Content, Contents } from "@varve/server/api";
import { type ReactNode, memo, useMemo, useState } from "react";
import { CopyButton } from "../ui/copy.tsx";
import { Switch } from "../ui/fields.tsx";
import { counted, formatBytes } from "../ui/format.ts";
import type { Children } from "../ui/parts.tsx";
import { Clipped, visible } from "../ui/text.tsx";
import { useWidth } from "../ui/use-width.ts";
import { bytesOf, glimpseOf } from "./content.ts";
import { hexDump } from "./hex.ts";
import { isJson, layOut } from "./json.ts";

/** More than this is slow to lay out, and nobody reads it in a page. */
const SHOWN_BYTES = 256 * 1024;
const SHOWN_TOKENS = 10_000;
const PIXELS_FOR_16_BYTES = 580;

type Form = "json" | "text" | "hex";

/** On one line, for a table. */
export function Glimpse({ of }: { readonly of: Content | null }): ReactNode {
  if (!of || of.sizeBytes === 0) return <span className="quiet">{of ? "empty" : "none"}</span>;
  return (
    <code className="glimpse">
      <Clipped>{glimpseOf(of)}</Clipped>
    </code>
  );
}

/** `children` stand beside the choice of form. */
export function Viewer({ of, children }: Children & { readonly of: Contents }): ReactNode {
  const { key, value, headers, headerCount } = of;
  return (
    <div className="viewer">
      <div>
        {value ? (
          <Value content={value}>{children}</Value>
        ) : (
          <div className="controls">
            <span>No value{key && ": on a compacted topic, this deletes its key"}.</span>
            {children}
          </div>
        )}
      </div>
      <dl>
        <dt>Key</dt>
        <dd>
          <Whole content={key} />
        </dd>
        <dt>Headers</dt>
        {headerCount === 0 && <dd className="quiet">none</dd>}
        {headers.map((header, index) => (
          <dd key={index}>
            <code className="quiet">{visible(header.key)}: </code>
            <Whole content={header.value} />
          </dd>
        ))}
        {headerCount > headers.length && (
          <dd className="quiet">and {counted(headerCount - headers.length, "more header")}</dd>
        )}
      </dl>
    </div>
  );
}

function Whole({ content }: { readonly content: Content | null }): ReactNode {
  if (!content || content.sizeBytes === 0) return <Glimpse of={content} />;
  const text = glimpseOf(content);
  return <code>{visible(text.length > 2000 ? `${text.slice(0, 2000)}…` : text)}</code>;
}

function Value({ content, children }: Children & { readonly content: Content }): ReactNode {
  const { encoding, data, sizeBytes } = content;
  const bytes = useMemo(
    () => bytesOf({ encoding, data }).subarray(0, SHOWN_BYTES),
    [encoding, data],
  );
  const whole = bytes.length >= sizeBytes;
  const json = useMemo(() => whole && encoding === "utf8" && isJson(data), [whole, encoding, data]);
  const [chosen, choose] = useState<Form>();
  const form = chosen ?? (json ? "json" : encoding === "utf8" ? "text" : "hex");
  const [measured, width] = useWidth();
  return (
    <>
      <div className="controls">
        <Switch<Form>
          label="Show the value as"
          options={{ ...(json && { json: "JSON" }), text: "Text", hex: "Hex" }}
          value={form}
          onChange={choose}
        />
        <span>
          {!whole && `The first ${formatBytes(bytes.length)} of `}
          {formatBytes(sizeBytes)}
        </span>
        {encoding === "utf8" && !content.truncated && <CopyButton text={data} />}
        {children}
      </div>
      <pre ref={measured} tabIndex={0} role="group" aria-label="Value" data-form={form}>
        <Shown bytes={bytes} form={form} perLine={width < PIXELS_FOR_16_BYTES ? 8 : 16} />
      </pre>
    </>
  );
}

interface ShownProps {
  readonly bytes: Uint8Array;
  readonly form: Form;
  readonly perLine: number;
}

const Shown = memo(function Shown({ bytes, form, perLine }: ShownProps): ReactNode {
  if (form === "hex") return hexDump(bytes, perLine);
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  if (form === "text") return visible(text);
  const tokens = layOut(text);
  if (tokens.length > SHOWN_TOKENS)
    tokens.splice(SHOWN_TOKENS, Infinity, { kind: "layout", text: "\n… Text has the rest." });
  return tokens.map(({ kind, text: piece }, index) =>
    kind === "layout" ? (
      piece
    ) : (
      <span key={index} className={kind}>
        {visible(piece)}
      </span>
    ),
  );
});
