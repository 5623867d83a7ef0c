import { BLOCK_BYTES } from "../disk/disk.ts";

// Positions pass 2³², so none of this may use bitwise operators.

export function blockFloor(position: number): number {
  return position - (position % BLOCK_BYTES);
}

export function blockCeiling(position: number): number {
  return Math.ceil(position / BLOCK_BYTES) * BLOCK_BYTES;
}

export function writeUint64(bytes: Buffer, value: number, at: number): void {
  bytes.writeUInt32LE(value % 2 ** 32, at);
  bytes.writeUInt32LE(Math.floor(value / 2 ** 32), at + 4);
}

export function readUint64(bytes: Buffer, at: number): number {
  return bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4) * 2 ** 32;
}
