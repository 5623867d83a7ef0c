import type { ReactNode } from "react";

/** A file's whole name, with its leading zeros quiet. Where it does not fit, they are what is cut. */
export function SegmentName({ name }: { readonly name: string }): ReactNode {
  const zeros = /^0*(?=\d)/.exec(name)?.[0] ?? "";
  return (
    <span className="segment-name">
      <bdi>
        <span>{zeros}</span>
        {name.slice(zeros.length)}
      </bdi>
    </span>
  );
}
