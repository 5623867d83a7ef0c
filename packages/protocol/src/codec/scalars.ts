import { type Codec, doesNotFit, Field, type Layout } from "./field.ts";
import { malformed } from "./reader.ts";

function isSigned(value: unknown, bits: number): value is number {
  return typeof value === "number" && (value << (32 - bits)) >> (32 - bits) === value;
}

export const boolean = new Field<boolean>({
  fallback: false,
  compile: (layout) => ({
    read: (reader) => reader.int8() !== 0,
    write(writer, value): void {
      if (typeof value !== "boolean") throw doesNotFit(layout, value, "true or false");
      writer.int8(value ? 1 : 0);
    },
  }),
});

export const int8 = new Field<number>({
  fallback: 0,
  compile: (layout) => ({
    read: (reader) => reader.int8(),
    write(writer, value): void {
      if (!isSigned(value, 8)) throw doesNotFit(layout, value, "an 8-bit integer");
      writer.int8(value);
    },
  }),
});

export const int16 = new Field<number>({
  fallback: 0,
  compile: (layout) => ({
    read: (reader) => reader.int16(),
    write(writer, value): void {
      if (!isSigned(value, 16)) throw doesNotFit(layout, value, "a 16-bit integer");
      writer.int16(value);
    },
  }),
});

export const int32 = new Field<number>({
  fallback: 0,
  compile: (layout) => ({
    read: (reader) => reader.int32(),
    write(writer, value): void {
      if (!isSigned(value, 32)) throw doesNotFit(layout, value, "a 32-bit integer");
      writer.int32(value);
    },
  }),
});

/** A safe integer. Java's `Long.MAX_VALUE` and `MIN_VALUE`, which mean "no limit", are ±Infinity. */
export const int64 = new Field<number>({
  fallback: 0,
  compile: (layout) => int64Codec(layout, 2 ** 63),
});

/** A place to look, where any value is a fair question: beyond the safe integers it is ±Infinity. */
export const saturatingInt64 = new Field<number>({
  fallback: 0,
  compile: (layout) => int64Codec(layout, 2 ** 53),
});

function int64Codec(layout: Layout, infiniteFrom: number): Codec {
  return {
    read(reader): number {
      const value = reader.int64();
      if (Number.isSafeInteger(value)) return value;
      if (Math.abs(value) >= infiniteFrom) return value * Infinity;
      throw malformed(`${layout.path} is beyond 2^53`);
    },
    write(writer, value): void {
      if (typeof value === "number" && Number.isSafeInteger(value)) {
        writer.int64(value);
      } else if (value === Infinity || value === -Infinity) {
        writer.int32(value > 0 ? 0x7fffffff : -0x80000000);
        writer.int32(value > 0 ? -1 : 0);
      } else {
        throw doesNotFit(layout, value, "a safe integer or ±Infinity");
      }
    },
  };
}

/** Stands for "no id". */
export const NIL_UUID = "00000000-0000-0000-0000-000000000000";
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** In the 8-4-4-4-12 form. */
export const uuid = new Field<string>({
  fallback: NIL_UUID,
  compile: (layout) => ({
    read(reader): string {
      const hex = reader.text(16, "hex");
      return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
    },
    write(writer, value): void {
      if (typeof value !== "string" || !UUID.test(value)) throw doesNotFit(layout, value, "a UUID");
      writer.text(value.replaceAll("-", ""), 16, "hex");
    },
  }),
});
