import json
import sys

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

common = {"bootstrap.servers": sys.argv[1]}
consumer = Consumer({**common, "group.id": "unused", "fetch.wait.max.ms": 10})


def text(data):
    return None if data is None else data.decode()


for codec in sys.argv[2:]:
    producer = Producer({**common, "compression.type": codec, "enable.idempotence": True, "linger.ms": 1000})
    producer.list_topics(codec)
    for data in ["v" * 500, "", None]:
        producer.produce(codec, key=data, value=data, headers=[("h", data)], partition=0)
    producer.flush()
    consumer.assign([TopicPartition(codec, 0, OFFSET_BEGINNING)])
    for message in consumer.consume(3):
        print(json.dumps([codec, text(message.key()), text(message.value()), text(message.headers()[0][1])]))
consumer.close()
