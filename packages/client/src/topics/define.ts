import type { StandardSchemaV1 } from "@standard-schema/spec";
import { checkNames, checkTopicName, invalid } from "../arguments.ts";
import { ClientError, messageOf } from "../errors.ts";
import { SEND_NAMES } from "../send/options.ts";
import type { Payload, SendOptions } from "../types.ts";
import { CODECS, type Codec } from "./codecs.ts";

/** A topic's name with the type of its values. `Input` is what its schema takes. */
export interface TopicDefinition<Value = unknown, Input = Value> {
  readonly name: string;
  /**
   * Checks and encodes a value, and sends nothing.
   *
   * @throws ClientError `CLIENT_INVALID_MESSAGE`.
   */
  message(value: Input, options?: SendOptions): OutgoingMessage;
  /**
   * Decodes and checks a stored value.
   *
   * @throws ClientError `CLIENT_INVALID_MESSAGE`.
   */
  decode(bytes: Buffer | null): Value;
}

/** A message that is ready for a transaction. */
export interface OutgoingMessage extends SendOptions {
  readonly topic: string;
  readonly value: Payload;
}

/** A topic's name, or its definition. */
export type TopicName = string | { readonly name: string };

export interface TopicOptions<Value, Input = Value> {
  /** Any Standard Schema that validates synchronously: Zod's, Valibot's or ArkType's, say. */
  readonly schema?: StandardSchemaV1<Input, Value> | undefined;
  /** Default `json`. */
  readonly codec?: keyof typeof CODECS | Codec<Input> | undefined;
  /** The key of a message that is sent without one. */
  readonly key?: ((value: Value) => Payload) | undefined;
}

type Plain<Given, Value> = Pick<TopicOptions<Value>, "key"> & {
  readonly codec: Given;
  readonly schema?: undefined;
};

const ISSUES_SHOWN = 5;

/** Gives a topic's values a type, for `send`, `read`, `consume` and transactions. It does no I/O. */
export function defineTopic(name: string, options: Plain<"text", string>): TopicDefinition<string>;
export function defineTopic(
  name: string,
  options: Plain<"bytes", Uint8Array>,
): TopicDefinition<Buffer, Uint8Array>;
export function defineTopic<Value>(
  name: string,
  options: Plain<Codec<Value>, Value>,
): TopicDefinition<Value>;
export function defineTopic<Value = unknown, Input = Value>(
  name: string,
  options?: TopicOptions<Value, Input>,
): TopicDefinition<Value, Input>;
export function defineTopic<Value, Input>(
  name: string,
  options: TopicOptions<Value, Input> = {},
): TopicDefinition<Value, Input> {
  checkTopicName(name);
  if ("~standard" in Object(options)) {
    const fault = `The schema of ${name} stands where its options belong; give { schema }.`;
    throw new ClientError("CLIENT_INVALID_ARGUMENT", fault);
  }
  checkNames(options, ["schema", "codec", "key"]);
  const { schema, key } = options;
  const codec = codecFrom(options.codec ?? "json");
  if (schema !== undefined && typeof schema?.["~standard"]?.validate !== "function") {
    throw invalid("schema", schema, "a Standard Schema");
  }
  if (key !== undefined && typeof key !== "function") throw invalid("key", key, "a function");
  const mayBeNull = schema !== undefined || codec === CODECS.json;

  function decode(bytes: Buffer | null): Value {
    if (bytes === null && !mayBeNull) throw invalidMessage(name, "has no value.");
    let value: unknown;
    try {
      value = bytes && codec.decode(bytes);
    } catch (cause) {
      throw invalidMessage(name, `cannot be decoded. ${messageOf(cause)}`, { cause });
    }
    return schema ? validate(name, schema, value) : (value as Value);
  }

  function encode(input: Input): Payload {
    if (input === null && !mayBeNull) throw invalidMessage(name, "has no value.");
    try {
      return input === null ? null : codec.encode(input);
    } catch (cause) {
      throw invalidMessage(name, `cannot be encoded. ${messageOf(cause)}`, { cause });
    }
  }

  function message(input: Input, sendOptions: SendOptions = {}): OutgoingMessage {
    checkNames(sendOptions, SEND_NAMES);
    const value = encode(input);
    // The schema judges what readers will get: JSON turns a Date into text, and NaN into null.
    const checked = schema ? decode(value === null ? null : Buffer.from(value)) : input;
    const chosen = sendOptions.key === undefined ? key?.(checked as Value) : sendOptions.key;
    return { ...sendOptions, topic: name, key: chosen, value };
  }

  return { name, message, decode };
}

export function nameOf(topic: TopicName): string {
  const name = typeof topic === "object" && topic !== null ? topic.name : topic;
  checkTopicName(name);
  return name;
}

export function definitionOf<Topic extends TopicDefinition<unknown, never>>(topic: Topic): Topic {
  if (typeof topic?.message === "function") return topic;
  throw invalid("The topic", topic, "its name, or what defineTopic returns");
}

function codecFrom<Input>(codec: keyof typeof CODECS | Codec<Input>): Codec<Input> {
  const found = typeof codec === "string" ? (CODECS[codec] as Codec<Input> | undefined) : codec;
  if (typeof found?.encode === "function" && typeof found.decode === "function") return found;
  throw invalid("codec", codec, '"json", "text", "bytes" or an object with encode and decode');
}

function validate<Value>(
  topic: string,
  schema: StandardSchemaV1<unknown, Value>,
  value: unknown,
): Value {
  const result = schema["~standard"].validate(value);
  if (result instanceof Promise) {
    result.catch(() => {});
    const message = `The schema of ${topic} is asynchronous, which would reorder messages; give a synchronous one.`;
    throw new ClientError("CLIENT_INVALID_ARGUMENT", message);
  }
  if (!result.issues) return result.value;
  const { issues } = result;
  const shown = issues.slice(0, ISSUES_SHOWN).map(describeIssue).join("; ");
  const more = issues.length > ISSUES_SHOWN ? `; and ${issues.length - ISSUES_SHOWN} more` : "";
  throw invalidMessage(topic, `fails its schema: ${shown}${more}`, { cause: issues });
}

function describeIssue({ path = [], message }: StandardSchemaV1.Issue): string {
  const steps = path.map((step) => String(typeof step === "object" ? step.key : step));
  return steps.length > 0 ? `${steps.join(".")}: ${message}` : message;
}

function invalidMessage(topic: string, fault: string, options?: ErrorOptions): ClientError {
  return new ClientError("CLIENT_INVALID_MESSAGE", `A message of ${topic} ${fault}`, options);
}
