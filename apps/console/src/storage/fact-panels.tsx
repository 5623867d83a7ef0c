import type { FileEngine, Recovery, StorageUse } from "@varve/server/api";
import type { ReactNode } from "react";
import {
  counted,
  formatAge,
  formatAmount,
  formatBytes,
  formatCount,
  formatLatency,
} from "../ui/format.ts";
import { Fact, Facts, Meter, Panel } from "../ui/parts.tsx";

const FLUSH_MODES = {
  sync: "Sync: acknowledged once on disk",
  async: "Async: acknowledged before the sync",
};

const INDEX_KINDS = { btree: "B+tree", leveldb: "LevelDB" };

const OUTCOMES = {
  created: "Began a new log",
  clean: "Clean: nothing to mend",
  trimmed: "Trimmed a torn tail",
  damaged: "Found damage",
};

export function DurabilityPanel({ engine }: { readonly engine: FileEngine }): ReactNode {
  const { count } = engine.syncs;
  return (
    <Panel title="Durability">
      <Facts>
        <Fact name="Flush">{FLUSH_MODES[engine.flush]}</Fact>
        <Fact name="Write path">
          {engine.writePath === "pooled" ? "Pooled buffers" : "Mapped"},{" "}
          {engine.directIo ? "direct I/O" : "page cache"}
        </Fact>
        <Fact name="Syncs">{formatCount(count)}</Fact>
        {count > 0 && (
          <>
            <Fact name="Commits per sync">{formatAmount(engine.commits / count)}</Fact>
            <SyncLatency syncs={engine.syncs} />
          </>
        )}
      </Facts>
    </Panel>
  );
}

export function SyncLatency({ syncs }: Pick<FileEngine, "syncs">): ReactNode {
  return (
    <Fact name="Sync latency">
      <span className="latencies" title="Over the most recent 1,024 syncs">
        {(["p50", "p99", "max"] as const).map((rank) => (
          <span key={rank}>
            <small>{rank}</small> {formatLatency(syncs.latencyMs[rank])}
          </span>
        ))}
      </span>
    </Fact>
  );
}

interface Props {
  readonly engine: FileEngine;
  readonly use: StorageUse | undefined;
}

export function IndexPanel({ engine, use }: Props): ReactNode {
  const files = use?.indexFiles ?? [];
  const { kind, checkpointed, keyEntries } = engine.index;
  return (
    <Panel title="Index">
      <Facts>
        <Fact name="Kind">{INDEX_KINDS[kind]}</Fact>
        <Fact name="Checkpoint">
          <data value={checkpointed}>{formatCount(checkpointed)}</data>
        </Fact>
        <Fact name="To replay after a crash">
          {formatBytes(Math.max(0, engine.pointers.written - checkpointed))}
        </Fact>
        <Fact name="Key entries">{formatCount(keyEntries)}</Fact>
      </Facts>
      {files.length > 0 && (
        <details className="index-files">
          <summary>
            {counted(files.length, "file")},{" "}
            {formatBytes(files.reduce((sum, file) => sum + file.sizeBytes, 0))}
          </summary>
          <div role="group" aria-label="Index files" tabIndex={0}>
            <Facts>
              {files.map(({ name, sizeBytes }) => (
                <Fact key={name} name={name}>
                  {formatBytes(sizeBytes)}
                </Fact>
              ))}
            </Facts>
          </div>
        </details>
      )}
    </Panel>
  );
}

export function DiskPanel({ engine, use }: Props): ReactNode {
  const { disk } = engine;
  return (
    <Panel title="Disk">
      {disk && (
        <Meter label="Disk used" used={disk.totalBytes - disk.freeBytes} total={disk.totalBytes} />
      )}
      <Facts>
        <Fact name="Free">
          {disk ? `${formatBytes(disk.freeBytes)} of ${formatBytes(disk.totalBytes)}` : "Unknown"}
        </Fact>
        <Fact name="Segment files">{formatBytes(engine.sizeBytes)}</Fact>
        <FullIn use={use} />
      </Facts>
    </Panel>
  );
}

export function FullIn({ use }: Pick<Props, "use">): ReactNode {
  if (!use) return null;
  return (
    <Fact name="Full in">
      <span title="At the rate of the last 10 minutes. It takes a minute of history, and free space that shrinks.">
        {use.fullInMs === null ? "No forecast" : formatAge(use.fullInMs)}
      </span>
    </Fact>
  );
}

export function RecoveryPanel({ recovery }: { readonly recovery: Recovery }): ReactNode {
  const { outcome, scanned, discarded, damage, damageCount, durationMs } = recovery;
  return (
    <Panel title="Last recovery">
      <Facts>
        <Fact name="Outcome">{OUTCOMES[outcome]}</Fact>
        <Fact name="Took">{formatLatency(durationMs)}</Fact>
        {outcome !== "created" && <Fact name="Checked">{extent(scanned)}</Fact>}
        {discarded && (
          <>
            <Fact name="Discarded">{extent(discarded)}</Fact>
            <Fact name="Copy">
              {discarded.savedTo ? <code>{discarded.savedTo}</code> : "None: the disk had no room"}
            </Fact>
          </>
        )}
        {damage.map((each) => (
          <Fact key={each.start} name={`Damage: ${each.kind.replace("-", " ")}`}>
            {extent(each)} in <code>{each.file}</code>
          </Fact>
        ))}
        {damageCount > damage.length && (
          <Fact name="Not listed">{counted(damageCount - damage.length, "more place")}</Fact>
        )}
      </Facts>
    </Panel>
  );
}

function extent({ start, end }: { readonly start: number; readonly end: number }): string {
  return `${formatBytes(end - start)} from ${formatCount(start)}`;
}
