// The library is kept outside the repository, so its path comes first.
const { Consumer } = await import(process.argv[2]);

const consumer = new Consumer({
  clientId: "platformatic",
  groupId: "g",
  bootstrapBrokers: [process.argv[3]],
  heartbeatInterval: 100,
  maxWaitTime: 100,
  retries: 100,
  retryDelay: 100,
});
process.on("SIGTERM", () => void consumer.close(true).then(() => process.exit()));
const from = { mode: "committed", fallbackMode: "earliest" };
for await (const message of await consumer.consume({ topics: ["t"], autocommit: false, ...from })) {
  console.log(`read ${message.value.toString()}`);
  await message.commit();
}
