import { ProtocolError } from "../errors.ts";
import type { Reader } from "./reader.ts";
import type { Writer } from "./writer.ts";

/** What a field's bytes depend on. */
export interface Layout {
  readonly version: number;
  /** Flexible versions have varint lengths, and tagged fields at the end of every struct. */
  readonly flexible: boolean;
  readonly nullable: boolean;
  /** Such as `Produce.request.topics.name`, for errors. */
  readonly path: string;
}

/** A field compiled for one layout: no decision about versions is left in it. */
export interface Codec {
  readonly read: (reader: Reader) => unknown;
  /** Checks the value, since an encoder's caller may not be written in TypeScript. */
  readonly write: (writer: Writer, value: unknown) => void;
}

export interface FieldSpec {
  readonly compile: (layout: Layout) => Codec;
  /** The value of a field that was left out, or that the version lacks. */
  readonly fallback: unknown;
  readonly optional?: boolean;
  readonly since?: number;
  readonly until?: number;
  readonly nullableSince?: number;
  readonly tag?: number;
}

/** One field of a message. It decodes to `Out`, and is encoded from `In`. */
export class Field<Out, In = Out, Optional extends boolean = false> {
  declare readonly types: { readonly out: Out; readonly in: In; readonly optional: Optional };
  readonly spec: FieldSpec;

  constructor(spec: FieldSpec) {
    this.spec = spec;
  }

  /** May be left out. Without this, the default is zero, false or empty. */
  default(value: Out): Field<Out, In, true> {
    return new Field({ ...this.spec, optional: true, fallback: value });
  }

  /** Earlier versions lack it: they drop it when encoding, and decode it as its default. */
  since(version: number): Field<Out, In, true> {
    return new Field({ ...this.spec, optional: true, since: version });
  }

  /** The last version that has it. */
  until(version: number): Field<Out, In, true> {
    return new Field({ ...this.spec, optional: true, until: version });
  }

  /** For strings, bytes, records and arrays. */
  nullable(sinceVersion = 0): Field<Out | null, In | null, Optional> {
    return new Field({ ...this.spec, nullableSince: sinceVersion });
  }

  /** Travels among the struct's tagged fields, when it is given and the version is flexible. */
  tagged(tag: number): Field<Out, In, true> {
    return new Field({ ...this.spec, optional: true, tag });
  }
}

export type AnyField = Field<unknown, unknown, boolean>;
/** A struct's fields, in their order on the wire. */
export type Shape = Readonly<Record<string, AnyField>>;

export type Decoded<S extends Shape> = { readonly [K in keyof S]: S[K]["types"]["out"] };

type OptionalKeys<S extends Shape> = {
  [K in keyof S]: S[K]["types"]["optional"] extends true ? K : never;
}[keyof S];

export type Encodable<S extends Shape> = {
  readonly [K in Exclude<keyof S, OptionalKeys<S>>]: S[K]["types"]["in"];
} & { readonly [K in OptionalKeys<S>]?: S[K]["types"]["in"] | undefined };

export function doesNotFit(layout: Layout, value: unknown, expected: string): ProtocolError {
  const plain = typeof value === "number" || value === null || value === undefined;
  return new ProtocolError(
    "PROTOCOL_INVALID_ARGUMENT",
    `Cannot encode ${plain ? String(value) : `this ${typeof value}`} as ${layout.path} in version ${layout.version}. Pass ${expected}.`,
  );
}
