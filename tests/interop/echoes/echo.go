package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"

	"github.com/twmb/franz-go/pkg/kgo"
)

var codecs = map[string]kgo.CompressionCodec{
	"none":   kgo.NoCompression(),
	"gzip":   kgo.GzipCompression(),
	"snappy": kgo.SnappyCompression(),
	"lz4":    kgo.Lz4Compression(),
	"zstd":   kgo.ZstdCompression(),
}

func text(data []byte) any {
	if data == nil {
		return nil
	}
	return string(data)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	for _, codec := range os.Args[2:] {
		client, err := kgo.NewClient(
			kgo.SeedBrokers(os.Args[1]),
			kgo.DefaultProduceTopic(codec),
			kgo.ProducerBatchCompression(codecs[codec]),
			kgo.ConsumeTopics(codec),
		)
		must(err)
		var records []*kgo.Record
		for _, data := range [][]byte{bytes.Repeat([]byte("v"), 500), {}, nil} {
			headers := []kgo.RecordHeader{{Key: "h", Value: data}}
			records = append(records, &kgo.Record{Key: data, Value: data, Headers: headers})
		}
		must(client.ProduceSync(context.Background(), records...).FirstErr())
		for read := 0; read < len(records); {
			fetches := client.PollFetches(context.Background())
			must(fetches.Err())
			fetches.EachRecord(func(record *kgo.Record) {
				line := []any{codec, text(record.Key), text(record.Value), text(record.Headers[0].Value)}
				must(json.NewEncoder(os.Stdout).Encode(line))
				read++
			})
		}
		client.Close()
	}
}
