import "./log-panel.css";
import type { FileEngine, Pointers } from "@varve/server/api";
import type { ReactNode } from "react";
import { counted, formatBytes, formatCount } from "../ui/format.ts";
import { Button, Panel } from "../ui/parts.tsx";
import { useWidth } from "../ui/use-width.ts";
import type { Mark } from "./group-lanes.tsx";
import { Overview } from "./overview.tsx";
import { POINTERS } from "./pointers.ts";
import type { Slot } from "./slots.ts";
import { Strip } from "./strip.tsx";
import type { Cursor } from "./use-cursor.ts";

const PIXELS_PER_CELL = 140;
const MIN_CELLS = 3;

interface Props {
  readonly engine: FileEngine;
  readonly slots: readonly Slot[];
  readonly cursor: Cursor;
  readonly marks: readonly Mark[];
  /** Bytes a second. */
  readonly rate: number | undefined;
}

export function LogPanel({ engine, slots, cursor, marks, rate }: Props): ReactNode {
  const [measured, width] = useWidth();
  const cells = Math.max(MIN_CELLS, Math.floor(width / PIXELS_PER_CELL));
  const first = Math.max(0, cursor.index + 1 - cells);
  const summary = (
    <div className="controls">
      <span>
        {counted(engine.segmentCount, "file")}
        {rate !== undefined && (rate > 0 ? `, growing by ${formatBytes(rate)}/s` : ", idle")}
      </span>
      {!cursor.following && (
        <Button onPress={() => cursor.moveTo(Infinity)}>Follow the newest</Button>
      )}
    </div>
  );

  return (
    <Panel title="Commit log" aside={summary}>
      <div ref={measured}>
        {slots.length > cells && (
          <Overview
            slots={slots}
            first={first}
            cells={cells}
            marks={marks}
            onMove={cursor.moveTo}
          />
        )}
        <Strip slots={slots.slice(first, first + cells)} pointers={engine.pointers} marks={marks} />
      </div>
      <Readings pointers={engine.pointers} />
    </Panel>
  );
}

/** The numbers keep still, where they can be read, while the flags on the strip move. */
function Readings({ pointers }: { readonly pointers: Pointers }): ReactNode {
  return (
    <dl className="readings">
      {POINTERS.map(({ key, label, meaning }) => {
        const behind = pointers.written - pointers[key];
        return (
          <div key={key} data-pointer={key}>
            <dt>{label}</dt>
            <dd>
              <data value={pointers[key]}>{formatCount(pointers[key])}</data>
              <span>{meaning}</span>
              {key !== "written" && (
                <span className="lag">
                  {behind > 0 ? `${formatBytes(behind)} behind` : "Caught up"}
                </span>
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
