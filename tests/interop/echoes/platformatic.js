// The library is kept outside the repository, so its path comes first.
const [library, address, ...codecs] = process.argv.slice(2);
const { Consumer, Producer } = await import(library);

const common = { clientId: "platformatic", bootstrapBrokers: [address] };
const text = (data) => data?.toString() ?? null;

for (const codec of codecs) {
  const producer = new Producer({ ...common, idempotent: true, compression: codec });
  const messages = [Buffer.alloc(500, "v"), Buffer.alloc(0), undefined].map((data) => ({
    topic: codec,
    key: data,
    value: data,
    headers: new Map([[Buffer.from("h"), data]]),
  }));
  await producer.send({ messages });
  await producer.close();

  const consumer = new Consumer({ ...common, groupId: codec, maxWaitTime: 100 });
  const stream = await consumer.consume({ topics: [codec], mode: "earliest", autocommit: false });
  for await (const { key, value, headers, offset } of stream) {
    console.log(JSON.stringify([codec, text(key), text(value), text([...headers.values()][0])]));
    if (Number(offset) === messages.length - 1) break;
  }
  await consumer.close(true);
}
