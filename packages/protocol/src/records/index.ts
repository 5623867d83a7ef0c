export { ProtocolError, type ProtocolErrorCode } from "../errors.ts";
export {
  BatchBuilder,
  type BatchOptions,
  type BatchOutline,
  bytesAlone,
  encodeBatch,
  type HeaderInput,
  type RecordData,
  type RecordInput,
} from "./builder.ts";
export { checkBatch, type CheckedBatch } from "./check.ts";
export { DEFAULT_MAX_INFLATED_BYTES, type InflateOptions } from "./compression/codecs.ts";
export { type DecodedRecord, RecordCursor, type RecordHeader } from "./cursor.ts";
export { decodeBatch, type DecodeOptions } from "./decode.ts";
export {
  BATCH_CRC_START,
  BATCH_HEADER_BYTES,
  type BatchHeader,
  type Compression,
  readBatchHeader,
  splitBatches,
  verifyBatch,
  writeBaseOffset,
} from "./header.ts";
export { INERT_SETTINGS, type InertSetting, isInertSetting } from "./inert-settings.ts";
export {
  type AbortedTransaction,
  committedOnly,
  type Marker,
  markerBatch,
  markerIn,
} from "./markers.ts";
export { murmur2, partitionForKey } from "./partitioner.ts";
export { compressBatch, emptyBatch, filterBatch } from "./rewrite.ts";
export {
  DELAY_TOPIC,
  HEADER,
  type Instructions,
  isTemporaryTopic,
  type Labels,
  type Schedule,
  TEMPORARY_PREFIX,
  withInstructions,
} from "./instructions.ts";
