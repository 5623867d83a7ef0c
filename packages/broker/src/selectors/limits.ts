export const SELECTOR_BYTES_MAX = 4096;
/** Parentheses, NOTs and signs inside one another. Chains of AND, OR and arithmetic are flat. */
export const NESTING_MAX = 64;
/** Characters of a LIKE pattern, which bounds the work for each character of a header. */
export const PATTERN_LENGTH_MAX = 256;
/** Characters of a number, since reading and multiplying long integers is not linear. */
export const NUMBER_LENGTH_MAX = 128;
