"""Uses a broker with stomp.py, and prints what it saw as JSON: PORT VERSION CA_FILE USER PASSWORD."""

import json
import queue
import sys

import stomp

port, version, ca_file, user, password = sys.argv[1:]
address = [("127.0.0.1", int(port))]
kind = {"1.0": stomp.Connection10, "1.1": stomp.Connection11, "1.2": stomp.Connection12}[version]


class Client(stomp.ConnectionListener):
    def __init__(self, secret=password, **headers):
        self.messages, self.answers = queue.Queue(), queue.Queue()
        self.stomp = kind(address, auto_decode=False)
        self.stomp.set_ssl(address, ca_certs=ca_file)
        self.stomp.set_listener("", self)
        self.stomp.connect(user, secret, headers=headers)
        self.greeting = self.answer()

    def on_message(self, frame):
        self.messages.put(frame)

    def on_connected(self, frame):
        self.answers.put(frame.headers["version"])

    def on_receipt(self, frame):
        self.answers.put("receipt")

    def on_error(self, frame):
        self.answers.put(frame.headers["varve-code"])

    def answer(self):
        return self.answers.get(timeout=20)

    def message(self):
        return self.messages.get(timeout=20)

    def ack(self, frame, **more):
        names = {"1.0": ["message-id"], "1.1": ["message-id", "subscription"], "1.2": ["ack"]}
        self.stomp.ack(*(frame.headers[name] for name in names[version]), **more)

    def leave(self):
        self.stomp.disconnect(receipt="bye")
        assert self.answer() == "receipt"


seen = {"wrong password": Client("not the password").greeting}
jobs, news = f"/queue/orders-{version}", f"/topic/orders-news-{version}"
durable = {"activemq.subscriptionName": "news"}

asker = Client(**{"client-id": version})
seen["version"] = asker.greeting
asker.stomp.subscribe(news, id="news", headers=durable)
asker.stomp.send("/queue/secrets", "x", receipt="1")
seen["another's queue"] = asker.answer()
asker.leave()

asker, worker = Client(**{"client-id": version}), Client()
asker.stomp.subscribe("/temp-queue/replies", id="replies")
asker.stomp.send(jobs, b"small", size="1")
asker.stomp.send(jobs, bytes([0, 255, 10]), size="20", headers={"reply-to": "/temp-queue/replies"})
worker.stomp.subscribe(jobs, id="large", ack="client", selector="size > 10")
request = worker.message()
transaction = worker.stomp.begin()
worker.stomp.send(request.headers["reply-to"], request.body[::-1], transaction=transaction)
worker.stomp.send(news, "größe", transaction=transaction)
worker.ack(request, transaction=transaction)
worker.stomp.commit(transaction)
worker.leave()
seen["reply"] = list(asker.message().body)

asker.stomp.subscribe(news, id="news", headers=durable)
seen["missed"] = asker.message().body.decode()
asker.stomp.send(jobs, b"end")
asker.stomp.subscribe(jobs, id="rest")
seen["left"] = [asker.message().body.decode() for _ in range(2)]
asker.leave()
print(json.dumps(seen))
