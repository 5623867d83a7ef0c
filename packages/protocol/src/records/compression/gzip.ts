import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";

/** Each chunk is a trip to the thread pool, and zlib's default is 16 KiB. */
const chunkSize = 128 * 1024;

export function deflate(bytes: Buffer): Promise<Buffer> {
  return promisify(gzip)(bytes);
}

export function inflate(bytes: Buffer, maxBytes: number): Promise<Buffer> {
  return promisify(gunzip)(bytes, { maxOutputLength: maxBytes, chunkSize });
}
