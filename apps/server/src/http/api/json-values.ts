const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

/**
 * About how many values a JSON text holds, counted as its bytes arrive. Parsing and checking cost
 * by the value, and cannot give way to other work.
 */
export class JsonValues {
  count = 0;
  #inString = false;
  #escaped = false;

  add(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (this.#escaped) this.#escaped = false;
      else if (byte === QUOTE) this.#inString = !this.#inString;
      else if (this.#inString) this.#escaped = byte === BACKSLASH;
      else if (byte === COMMA || byte === BRACKET || byte === BRACE) this.count++;
    }
  }
}
