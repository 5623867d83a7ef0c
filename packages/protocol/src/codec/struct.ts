import { type Codec, doesNotFit, type Layout, type Shape } from "./field.ts";
import { malformed, type Reader } from "./reader.ts";
import { Writer } from "./writer.ts";

type Struct = Record<string, unknown>;

interface Member extends Codec {
  readonly name: string;
  /** Undefined for a required field, which its codec then refuses. */
  readonly omitted: unknown;
}

/** The codec of a struct in one version. */
export function compileStruct(shape: Shape, layout: Layout): Codec {
  const members: Member[] = [];
  const tagged: [tag: number, member: Member][] = [];
  for (const [name, { spec }] of Object.entries(shape)) {
    const { since = 0, until = Infinity, nullableSince = Infinity } = spec;
    if (layout.version < since || layout.version > until) continue;
    const nullable = layout.version >= nullableSince;
    const { read, write } = spec.compile({ ...layout, nullable, path: `${layout.path}.${name}` });
    const member = { name, read, write, omitted: spec.optional ? spec.fallback : undefined };
    if (spec.tag === undefined) members.push(member);
    else tagged.push([spec.tag, member]);
  }
  const tags = new Map(tagged.toSorted(([a], [b]) => a - b));
  // Copying this gives every version of the struct the same hidden class, with defaults in place.
  const defaults: Struct = Object.fromEntries(
    Object.entries(shape).map(([name, { spec }]) => [name, spec.fallback]),
  );
  const { flexible } = layout;

  return {
    read(reader): Struct {
      const struct = { ...defaults };
      for (const member of members) struct[member.name] = member.read(reader);
      if (flexible) readTags(reader, tags, struct);
      return struct;
    },
    write(writer, struct): void {
      if (!isStruct(struct)) throw doesNotFit(layout, struct, "an object");
      for (const member of members) {
        const value = struct[member.name];
        member.write(writer, value === undefined ? member.omitted : value);
      }
      if (flexible) writeTags(writer, tags, struct);
    },
  };
}

const NO_TAGS: ReadonlyMap<number, Member> = new Map();

/** Steps over tagged fields of which none is known, as in a header. */
export function skipTags(reader: Reader): void {
  readTags(reader, NO_TAGS, {});
}

function readTags(reader: Reader, tags: ReadonlyMap<number, Member>, struct: Struct): void {
  const count = reader.uvarint();
  if (count === 0) return;
  reader.expectElements(count);
  for (let i = 0, previous = -1; i < count; i++) {
    const tag = reader.uvarint();
    if (tag <= previous) throw malformed(`tag ${tag} follows tag ${previous}`);
    previous = tag;
    const length = reader.uvarint();
    const member = tags.get(tag);
    if (member === undefined) reader.skip(length);
    else struct[member.name] = reader.within(length, member.read);
  }
}

function writeTags(writer: Writer, tags: ReadonlyMap<number, Member>, struct: Struct): void {
  let count = 0;
  for (const member of tags.values()) if (isGiven(member, struct)) count++;
  writer.uvarint(count);
  if (count === 0) return;
  for (const [tag, member] of tags) {
    if (!isGiven(member, struct)) continue;
    const inner = new Writer();
    member.write(inner, struct[member.name]);
    writer.uvarint(tag);
    writer.uvarint(inner.sizeBytes);
    for (const chunk of inner.finish()) writer.chunk(chunk);
  }
}

function isGiven({ name, omitted }: Member, struct: Struct): boolean {
  const value = struct[name];
  return value !== undefined && value !== omitted;
}

function isStruct(value: unknown): value is Struct {
  return typeof value === "object" && value !== null;
}
