/** The protocol's messages in a stream of bytes, each with its size prefix. */
export async function* framesOf(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  let rest = Buffer.alloc(0);
  for await (const chunk of stream) {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= 4 && rest.length >= 4 + rest.readInt32BE()) {
      const end = 4 + rest.readInt32BE();
      yield rest.subarray(0, end);
      rest = rest.subarray(end);
    }
  }
}
