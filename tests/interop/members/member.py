import signal
import sys

from confluent_kafka import Consumer

consumer = Consumer({
    "bootstrap.servers": sys.argv[1],
    "group.id": "g",
    "auto.offset.reset": "earliest",
    "auto.commit.interval.ms": 100,
    "heartbeat.interval.ms": 100,
    "fetch.wait.max.ms": 100,
    "reconnect.backoff.max.ms": 200,
    "partition.assignment.strategy": "cooperative-sticky",
})
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
consumer.subscribe(["t"])
try:
    while True:
        message = consumer.poll(0.1)
        if message is not None and not message.error():
            print("read", message.value().decode(), flush=True)
finally:
    consumer.close()
