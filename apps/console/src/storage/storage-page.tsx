import "./storage-page.css";
import type { FileEngine, MemoryEngine, StorageEvent } from "@varve/server/api";
import type { ReactNode } from "react";
import { useLive } from "../api/live.ts";
import { counted, formatBytes } from "../ui/format.ts";
import { Fact, Facts, Meter, Notice, Page, Panel, Placeholder } from "../ui/parts.tsx";
import { DiskPanel, DurabilityPanel, IndexPanel, RecoveryPanel } from "./fact-panels.tsx";
import { type ReadyView, type StorageView, bytesPerSecond, storageFeed } from "./feed.ts";
import { LogPanel } from "./log-panel.tsx";
import { SegmentTable } from "./segment-table.tsx";
import { useCursor } from "./use-cursor.ts";

export function StoragePage(): ReactNode {
  const live = useLive(storageFeed);
  const view = live.value;
  return (
    <Page
      title="Storage"
      live={live}
      subtitle={view?.status === "ready" && <Summary view={view} />}
    >
      {view && <Content view={view} />}
      {!view && live.connection.status === "connecting" && (
        <Placeholder title="Waiting for the server" />
      )}
    </Page>
  );
}

function Summary({ view }: { readonly view: ReadyView }): ReactNode {
  const { engine, topics, partitions } = view.storage;
  return (
    <>
      {counted(topics, "topic")} and {counted(partitions, "partition")} in{" "}
      {engine.kind === "file" ? <code>{engine.dataDir}</code> : "memory"}
    </>
  );
}

function Content({ view }: { readonly view: StorageView }): ReactNode {
  switch (view.status) {
    case "recovering":
      return <Recovering progress={view.progress} />;
    case "closing":
      return (
        <Placeholder title="The broker is shutting down">
          <p>This page comes back by itself when the server starts again.</p>
        </Placeholder>
      );
    case "ready": {
      const { engine, topics } = view.storage;
      return (
        <>
          {topics === 0 && (
            <Notice tone="info" title="No messages yet">
              Send one, and watch it arrive: <code>echo hello | varve produce greetings</code>
            </Notice>
          )}
          {engine.kind === "file" ? (
            <Files engine={engine} view={view} />
          ) : (
            <Memory engine={engine} />
          )}
        </>
      );
    }
  }
}

type Progress = Extract<StorageEvent, { status: "recovering" }>["progress"];

function Recovering({ progress }: { readonly progress: Progress }): ReactNode {
  return (
    <Placeholder title="The broker is recovering">
      <p>It is checking its log and catching its indexes up. Clients wait until it has finished.</p>
      {progress && (
        <>
          <progress aria-label="Recovery" value={progress.doneBytes} max={progress.totalBytes} />
          <p>
            <span className="phase">{progress.phase}</span>: {formatBytes(progress.doneBytes)} of{" "}
            {formatBytes(progress.totalBytes)}
          </p>
        </>
      )}
    </Placeholder>
  );
}

function Files({
  engine,
  view,
}: {
  readonly engine: FileEngine;
  readonly view: ReadyView;
}): ReactNode {
  const { slots, storage } = view;
  const cursor = useCursor(slots);
  return (
    <>
      {engine.state === "failed" && (
        <Notice tone="bad" title="Writing has stopped">
          A write or a sync failed, and is never retried. Check the disk, then restart the broker.
        </Notice>
      )}
      {engine.state === "full" && (
        <Notice tone="bad" title="The disk is full">
          Sends are refused, and nothing is deleted. They resume once there is room.
        </Notice>
      )}
      {engine.recovery.outcome === "damaged" && (
        <Notice tone="bad" title="The log is damaged">
          Some synced bytes are wrong or gone. Last recovery, below, says where.
        </Notice>
      )}
      {engine.damage[0] && (
        <Notice
          tone="bad"
          title={`Reads have met damage in ${counted(engine.damage.length, "place")}`}
        >
          The first is at position {engine.damage[0].position} of {engine.damage[0].file}. Restore
          the file from a backup, or stop the broker and run varve repair.
        </Notice>
      )}
      <LogPanel engine={engine} slots={slots} cursor={cursor} rate={bytesPerSecond(view)} />
      <div className="storage-details">
        <SegmentTable
          slots={slots}
          cursor={cursor}
          written={engine.pointers.written}
          now={storage.time}
        />
        <div className="panels">
          <DurabilityPanel engine={engine} />
          <IndexPanel engine={engine} />
        </div>
      </div>
      <div className="panels">
        <DiskPanel engine={engine} />
        <RecoveryPanel recovery={engine.recovery} />
      </div>
    </>
  );
}

function Memory({ engine }: { readonly engine: MemoryEngine }): ReactNode {
  const { usedBytes, limitBytes } = engine;
  return (
    <>
      <Notice tone="info" title="Nothing is on disk">
        The memory engine has no commit log, and loses every message when the server stops.
      </Notice>
      <Panel title="Memory">
        <Meter label="Memory used" used={usedBytes} total={limitBytes} />
        <Facts>
          <Fact name="Used">{formatBytes(usedBytes)}</Fact>
          <Fact name="Free">{formatBytes(Math.max(0, limitBytes - usedBytes))}</Fact>
          <Fact name="Limit">{formatBytes(limitBytes)}</Fact>
        </Facts>
      </Panel>
    </>
  );
}
