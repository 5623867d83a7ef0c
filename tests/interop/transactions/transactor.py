# Takes an address, and plays the script that transactions-support.ts describes.
import sys

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition

common = {"bootstrap.servers": sys.argv[1]}
consumer = Consumer({**common, "group.id": "g", "enable.auto.commit": False, "enable.partition.eof": True})


def producer():
    started = Producer({**common, "transactional.id": "p"})
    started.init_transactions()
    return started


def begin(by, value, consumed=None):
    by.begin_transaction()
    for partition in (0, 1):
        by.produce("t", value, partition=partition)
    by.flush()
    if consumed:
        by.send_offsets_to_transaction([TopicPartition("t", 0, consumed)], consumer.consumer_group_metadata())


first = producer()
begin(first, "committed", 1)
first.commit_transaction()
begin(first, "aborted", 2)
first.abort_transaction()
begin(first, "zombie")
second = producer()
try:
    first.commit_transaction()
except KafkaException as error:
    print("fenced" if error.args[0].code() == KafkaError._FENCED else error)
begin(second, "last")
second.commit_transaction()

consumer.assign([TopicPartition("t", 0, 0)])
while not (message := consumer.poll()).error():
    print("read", message.value().decode())
consumer.close()
