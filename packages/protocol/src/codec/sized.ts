import {
  type AnyField,
  type Codec,
  type Decoded,
  doesNotFit,
  type Encodable,
  Field,
  type Layout,
  type Shape,
} from "./field.ts";
import { malformed, type Reader } from "./reader.ts";
import { compileStruct } from "./struct.ts";
import type { Writer } from "./writer.ts";

const MAX_STRING_BYTES = 0x7fff;
const NULL = -1;

/** Flexible versions store the length plus one, so that null is zero. */
function readLength(reader: Reader, layout: Layout, bits: 16 | 32): number {
  const length = layout.flexible
    ? reader.uvarint() - 1
    : bits === 16
      ? reader.int16()
      : reader.int32();
  if (length >= 0 || (length === NULL && layout.nullable)) return length;
  throw malformed(`${layout.path} has length ${length}`);
}

function writeLength(writer: Writer, layout: Layout, bits: 16 | 32, length: number): void {
  if (length === NULL && !layout.nullable) throw doesNotFit(layout, null, "a value");
  if (layout.flexible) writer.uvarint(length + 1);
  else if (bits === 16) writer.int16(length);
  else writer.int32(length);
}

export const string = new Field<string>({
  fallback: "",
  compile: (layout) => ({
    read(reader): string | null {
      const length = readLength(reader, layout, 16);
      if (length > MAX_STRING_BYTES) throw malformed(`${layout.path} has length ${length}`);
      if (length === NULL) return null;
      const text = reader.text(length, "utf8");
      // Each bad byte decodes to three, and a response must be able to repeat what was asked.
      if (length > MAX_STRING_BYTES / 3 && Buffer.byteLength(text) > MAX_STRING_BYTES) {
        throw malformed(`${layout.path} is not UTF-8`);
      }
      return text;
    },
    write(writer, value): void {
      if (value === null) return writeLength(writer, layout, 16, NULL);
      if (typeof value !== "string") throw doesNotFit(layout, value, "a string");
      const length = Buffer.byteLength(value);
      if (length > MAX_STRING_BYTES) throw doesNotFit(layout, value, "at most 32,767 bytes");
      writeLength(writer, layout, 16, length);
      writer.text(value, length, "utf8");
    },
  }),
});

/** Decodes as a view of the message. Encodes from one piece or several, which are not copied. */
export const bytes = new Field<Buffer, Uint8Array | readonly Uint8Array[]>({
  fallback: Buffer.alloc(0),
  compile: (layout) => ({
    read(reader): Buffer | null {
      const length = readLength(reader, layout, 32);
      return length === NULL ? null : reader.view(length);
    },
    write(writer, value): void {
      if (value === null) return writeLength(writer, layout, 32, NULL);
      const pieces: readonly unknown[] = Array.isArray(value) ? value : [value];
      if (!pieces.every(isBytes)) throw doesNotFit(layout, value, "bytes, or a list of them");
      let length = 0;
      for (const piece of pieces) length += piece.length;
      writeLength(writer, layout, 32, length);
      for (const piece of pieces) writer.chunk(piece);
    },
  }),
});

/** Record batches, end to end. */
export const records = bytes;

function isBytes(value: unknown): value is Uint8Array {
  return value instanceof Uint8Array;
}

/** A list of scalars or strings, or of structs with the given fields. */
export function array<Out, In>(element: Field<Out, In>): Field<readonly Out[], readonly In[]>;
export function array<S extends Shape>(
  element: S,
): Field<readonly Decoded<S>[], readonly Encodable<S>[]>;
export function array(element: AnyField | Shape): AnyField {
  return new Field({
    fallback: Object.freeze([]),
    compile(layout): Codec {
      const inner = { ...layout, nullable: false };
      return arrayCodec(
        layout,
        element instanceof Field ? element.spec.compile(inner) : compileStruct(element, inner),
      );
    },
  });
}

function arrayCodec(layout: Layout, { read, write }: Codec): Codec {
  return {
    read(reader): unknown[] | null {
      const count = readLength(reader, layout, 32);
      if (count === NULL) return null;
      reader.expectElements(count);
      // Most hold one, and an array that is pushed to starts with room for seventeen.
      if (count === 1) return [read(reader)];
      const elements: unknown[] = [];
      for (let i = 0; i < count; i++) elements.push(read(reader));
      return elements;
    },
    write(writer, value): void {
      if (value === null) return writeLength(writer, layout, 32, NULL);
      if (!Array.isArray(value)) throw doesNotFit(layout, value, "an array");
      writeLength(writer, layout, 32, value.length);
      for (const element of value) write(writer, element);
    },
  };
}
