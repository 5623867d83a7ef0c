package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	running, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	client, err := kgo.NewClient(
		kgo.SeedBrokers(os.Args[1]),
		kgo.ConsumerGroup("g"),
		kgo.ConsumeTopics("t"),
		kgo.DisableAutoCommit(),
		kgo.HeartbeatInterval(100*time.Millisecond),
		kgo.FetchMaxWait(100*time.Millisecond),
		kgo.MetadataMinAge(100*time.Millisecond),
	)
	if err != nil {
		panic(err)
	}
	defer client.Close()
	for running.Err() == nil {
		client.PollFetches(running).EachRecord(func(record *kgo.Record) {
			fmt.Println("read", string(record.Value))
		})
		if err := client.CommitUncommittedOffsets(running); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}
}
