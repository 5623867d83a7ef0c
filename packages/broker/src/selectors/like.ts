/** In a pattern of code points: `_` and `%`. */
const ANY_ONE = -1;
const ANY_RUN = -2;

/** Nothing if the escape comes before anything but `%`, `_` or itself. */
export function patternOf(characters: readonly string[], escape?: string): number[] | undefined {
  const pattern: number[] = [];
  let escaped = false;
  for (const character of characters) {
    const wildcard = character === "_" ? ANY_ONE : character === "%" ? ANY_RUN : undefined;
    const point = character.codePointAt(0) ?? 0;
    if (escaped && wildcard === undefined && character !== escape) return undefined;
    if (escaped) pattern.push(point);
    else if (character !== escape) pattern.push(wildcard ?? point);
    escaped = !escaped && character === escape;
  }
  return escaped ? undefined : pattern;
}

/**
 * A test that reads its text once. The parts between `%`s have fixed lengths, so the earliest place
 * for each is always the best, and nothing is ever tried again.
 */
export function likeMatcher(pattern: readonly number[]): (text: string) => boolean {
  const head: number[] = [];
  const parts: number[][] = [];
  for (const point of pattern) {
    if (point === ANY_RUN) parts.push([]);
    else (parts.at(-1) ?? head).push(point);
  }
  const tail = parts.pop();
  if (tail === undefined) return (text) => matchAt(head, text, 0) === text.length;

  const finders = parts.filter((part) => part.length > 0).map(finderOf);
  return (text) => {
    let index = matchAt(head, text, 0);
    for (const find of finders) if (index >= 0) index = find(text, index);
    const tailStart = startOfLast(tail.length, text);
    return index >= 0 && tailStart >= index && matchAt(tail, text, tailStart) >= 0;
  };
}

function unitsOf(point: number): number {
  return point > 0xffff ? 2 : 1;
}

/** The index after `part`, or -1 if it is not at `start`. */
function matchAt(part: readonly number[], text: string, start: number): number {
  let index = start;
  for (const wanted of part) {
    const point = text.codePointAt(index);
    if (point === undefined || (wanted !== ANY_ONE && wanted !== point)) return -1;
    index += unitsOf(point);
  }
  return index;
}

/** Where the last `count` code points begin: negative if there are fewer. */
function startOfLast(count: number, text: string): number {
  let index = text.length;
  for (let left = count; left > 0; left--) index -= unitsOf(text.codePointAt(index - 2) ?? 0);
  return index;
}

/**
 * Shift-And (Baeza-Yates and Gonnet): bit i of the state says that the text read so far ends with
 * the part's first i + 1 characters. The finder returns the index after the first match, or -1.
 */
function finderOf(part: readonly number[]): (text: string, start: number) => number {
  const words = Math.ceil(part.length / 32);
  // Row 0 serves every character that the part does not name.
  const rows = new Map([...new Set([ANY_ONE, ...part])].map((point, row) => [point, row * words]));
  const masks = new Int32Array(rows.size * words);
  for (const [bit, point] of part.entries()) {
    for (const row of point === ANY_ONE ? rows.values() : [rows.get(point) ?? 0]) {
      const at = row + (bit >> 5);
      masks[at] = (masks[at] ?? 0) | (1 << (bit & 31));
    }
  }
  const lastBit = 1 << ((part.length - 1) & 31);
  const state = new Int32Array(words);

  return (text, start) => {
    state.fill(0);
    for (let index = start; index < text.length;) {
      const point = text.codePointAt(index) ?? 0;
      const row = rows.get(point) ?? 0;
      index += unitsOf(point);
      for (let word = 0, carry = 1; word < words; word++) {
        const before = state[word] ?? 0;
        state[word] = ((before << 1) | carry) & (masks[row + word] ?? 0);
        carry = before >>> 31;
      }
      if ((state[words - 1] ?? 0) & lastBit) return index;
    }
    return -1;
  };
}
