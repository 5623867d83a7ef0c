import "./storage-page.css";
import type {
  ExternalEngine,
  FileEngine,
  MemoryEngine,
  StorageEvent,
  StorageUse,
} from "@varve/server/api";
import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useLive } from "../api/live.ts";
import { useResource } from "../api/resource.ts";
import { counted, formatBytes } from "../ui/format.ts";
import { Loaded, Page } from "../ui/page.tsx";
import { Fact, Facts, Meter, Notice, Panel, Placeholder } from "../ui/parts.tsx";
import {
  DiskPanel,
  DurabilityPanel,
  FullIn,
  IndexPanel,
  RecoveryPanel,
  SyncLatency,
} from "./fact-panels.tsx";
import { type ReadyView, type StorageView, bytesPerSecond, storageFeed } from "./feed.ts";
import { placed } from "./group-lanes.tsx";
import { LogPanel } from "./log-panel.tsx";
import { SegmentTable } from "./segment-table.tsx";
import { LargestTopics, MarkTable } from "./space.tsx";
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
      <Loaded from={live}>{(value) => <Content view={value} />}</Loaded>
    </Page>
  );
}

function Summary({ view }: { readonly view: ReadyView }): ReactNode {
  const { engine, topics, partitions } = view.storage;
  return (
    <>
      {counted(topics, "topic")} and {counted(partitions, "partition")} in{" "}
      {engine.kind === "memory" ? (
        "memory"
      ) : (
        <code>{engine.kind === "file" ? engine.dataDir : engine.location}</code>
      )}
    </>
  );
}

function Content({ view }: { readonly view: StorageView }): ReactNode {
  const use = useResource(["storage-use"], (options) => api.storage.use.$get({}, options), {
    enabled: view.status === "ready",
  }).value;
  switch (view.status) {
    case "recovering":
      return <Recovering progress={view.progress} />;
    case "standby":
      return (
        <Placeholder title="This broker is standing by">
          <p>
            Another broker leads, or the database is away. This page comes back when this one leads.
          </p>
        </Placeholder>
      );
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
          {engine.kind === "file" && <Files engine={engine} view={view} use={use} />}
          {engine.kind === "memory" && <Memory engine={engine} use={use} />}
          {engine.kind === "external" && <External engine={engine} />}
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

interface EngineProps<Engine> {
  readonly engine: Engine;
  readonly use: StorageUse | undefined;
}

function Files({
  engine,
  use,
  view,
}: EngineProps<FileEngine> & { readonly view: ReadyView }): ReactNode {
  const { slots, storage } = view;
  const cursor = useCursor(slots);
  const marks = placed(use?.marks ?? []);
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
      <LogPanel
        engine={engine}
        slots={slots}
        cursor={cursor}
        marks={marks}
        rate={bytesPerSecond(view)}
      />
      <div className="split">
        <SegmentTable
          slots={slots}
          cursor={cursor}
          written={engine.pointers.written}
          now={storage.time}
        />
        <div className="panels">
          <DurabilityPanel engine={engine} />
          <IndexPanel engine={engine} use={use} />
        </div>
      </div>
      <div className="split">
        <LargestTopics />
        <div className="panels">
          <DiskPanel engine={engine} use={use} />
          <RecoveryPanel recovery={engine.recovery} />
        </div>
      </div>
      <MarkTable marks={marks} written={engine.pointers.written} now={storage.time} />
    </>
  );
}

function Memory({ engine, use }: EngineProps<MemoryEngine>): ReactNode {
  const { usedBytes, limitBytes } = engine;
  return (
    <>
      <Notice tone="info" title="Nothing is on disk">
        The memory engine has no commit log, and loses every message when the server stops.
      </Notice>
      <div className="split">
        <LargestTopics />
        <Panel title="Memory">
          <Meter label="Memory used" used={usedBytes} total={limitBytes} />
          <Facts>
            <Fact name="Used">{formatBytes(usedBytes)}</Fact>
            <Fact name="Free">{formatBytes(Math.max(0, limitBytes - usedBytes))}</Fact>
            <Fact name="Limit">{formatBytes(limitBytes)}</Fact>
            <FullIn use={use} />
          </Facts>
        </Panel>
      </div>
    </>
  );
}

function External({ engine }: { readonly engine: ExternalEngine }): ReactNode {
  return (
    <>
      {engine.trouble !== null && (
        <Notice tone="bad" title="Writing has stopped">
          {engine.trouble}
        </Notice>
      )}
      <div className="split">
        <LargestTopics />
        <Panel title={engine.name}>
          <Facts>
            <Fact name="Batches">{formatBytes(engine.usedBytes)}</Fact>
            {engine.facts.map(({ name, value }) => (
              <Fact key={name} name={name}>
                {value}
              </Fact>
            ))}
            {engine.syncs.count > 0 && <SyncLatency syncs={engine.syncs} />}
          </Facts>
        </Panel>
      </div>
    </>
  );
}
