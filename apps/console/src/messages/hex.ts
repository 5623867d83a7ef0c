const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, "0");

export function hexOf(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => hex(byte, 2)).join(" ");
}

/** Each line has its offset, its bytes, and those of them that are printable ASCII. */
export function hexDump(bytes: Uint8Array, perLine: number): string {
  const lines: string[] = [];
  for (let at = 0; at < bytes.length; at += perLine) {
    const line = bytes.subarray(at, at + perLine);
    const ascii = Array.from(line, (byte) =>
      byte >= 32 && byte < 127 ? String.fromCharCode(byte) : ".",
    );
    lines.push(`${hex(at, 4)}  ${hexOf(line).padEnd(perLine * 3)} ${ascii.join("")}`);
  }
  return lines.join("\n");
}
