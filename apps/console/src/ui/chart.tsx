import "./chart.css";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { formatClock } from "./format.ts";
import { Panel } from "./parts.tsx";
import { type Scale, levelsFor, timesBetween } from "./scales.ts";
import { useWidth } from "./use-width.ts";

const HEIGHT = 150;
const MARGIN = { top: 8, bottom: 22, left: 58 };
const PIXELS_PER_TIME = 110;
/** So that a broker's first seconds are not stretched across the chart. */
const LEAST_SPAN_MS = 60_000;

export interface Series<Point> {
  readonly name: string;
  readonly colour: "lake" | "ochre" | "rust" | "slate";
  /** Null leaves a gap. */
  readonly of: (point: Point) => number | null;
}

interface Props<Point> {
  readonly title: string;
  /** Oldest first. */
  readonly points: readonly Point[];
  readonly series: readonly Series<Point>[];
  readonly format: (value: number) => string;
  readonly formatScale?: (value: number) => string;
  readonly scale?: Scale;
}

/** Recent history, from zero. The legend reads the newest point, or the one that is pointed at. */
export function Chart<Point extends { readonly time: number }>(props: Props<Point>): ReactNode {
  const { title, points, series, format, formatScale = format, scale = "any" } = props;
  const [measured, width] = useWidth();
  const [chosenTime, choose] = useState<number>();

  const end = points.at(-1)?.time ?? 0;
  const start = Math.min(points[0]?.time ?? 0, end - LEAST_SPAN_MS);
  const peak = Math.max(0, ...series.flatMap(({ of }) => points.map((point) => of(point) ?? 0)));
  const levels = levelsFor(peak, scale);
  const plotWidth = Math.max(1, width - MARGIN.left - 4);
  const floor = HEIGHT - MARGIN.bottom;
  const x = (time: number): number => MARGIN.left + ((time - start) / (end - start)) * plotWidth;
  const y = (value: number): number =>
    floor - (value / (levels.at(-1) ?? 1)) * (floor - MARGIN.top);

  const chosen = points.findIndex((point) => point.time >= (chosenTime ?? end));
  const index = chosen < 0 ? points.length - 1 : chosen;
  const point = points[index];
  const reading = ({ of }: Series<Point>): string => {
    const value = point ? of(point) : null;
    return value === null ? "–" : format(value);
  };
  const step = (event: KeyboardEvent): void => {
    const to = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: Infinity }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    choose(points[Math.max(0, to)]?.time);
  };

  const legend = (
    <ul className="legend">
      {point && chosenTime !== undefined && <li>{formatClock(point.time)}</li>}
      {series.map((each) => (
        <li key={each.name} data-colour={each.colour}>
          {each.name} <strong>{reading(each)}</strong>
        </li>
      ))}
    </ul>
  );
  return (
    <Panel title={title} aside={legend}>
      <div
        ref={measured}
        className="chart"
        role="slider"
        tabIndex={0}
        aria-label={`${title}, over time`}
        aria-valuemin={0}
        aria-valuemax={Math.max(0, points.length - 1)}
        aria-valuenow={Math.max(0, index)}
        aria-valuetext={series.map((each) => `${each.name} ${reading(each)}`).join(", ")}
        onKeyDown={step}
        onBlur={() => choose(undefined)}
        onPointerLeave={() => choose(undefined)}
        onPointerMove={({ clientX, currentTarget }) => {
          const left = clientX - currentTarget.getBoundingClientRect().left - MARGIN.left;
          choose(start + (left / plotWidth) * (end - start));
        }}
      >
        <svg height={HEIGHT} aria-hidden>
          {levels.map((level) => (
            <g key={level} transform={`translate(0 ${Math.round(y(level)) + 0.5})`}>
              <line x1={MARGIN.left} x2={width} />
              <text x={MARGIN.left - 8} dy="0.32em" textAnchor="end">
                {level === 0 ? "0" : formatScale(level)}
              </text>
            </g>
          ))}
          {point &&
            timesBetween(start, end, plotWidth / PIXELS_PER_TIME)
              .filter((time) => x(time) < width - 28)
              .map((time, _, times) => (
                <text key={time} x={x(time)} y={HEIGHT - 4} textAnchor="middle">
                  {formatClock(time).slice(0, times.every((each) => each % 60_000 === 0) ? 5 : 8)}
                </text>
              ))}
          {point && chosenTime !== undefined && (
            <line className="rule" x1={x(point.time)} x2={x(point.time)} y1={0} y2={floor} />
          )}
          {series.toReversed().map(({ name, colour, of }) => {
            const runs = runsOf(points, of).map((run) =>
              run.map(([time, value]) => `${x(time).toFixed(1)},${y(value).toFixed(1)}`),
            );
            const value = point ? of(point) : null;
            return (
              <g key={name} data-colour={colour}>
                <path className="area" d={runs.map((run) => areaOf(run, floor)).join("")} />
                <path className="curve" d={runs.map((run) => `M${run.join("L")}h0`).join("")} />
                {point && value !== null && <circle cx={x(point.time)} cy={y(value)} r={3} />}
              </g>
            );
          })}
        </svg>
        {points.length < 2 && <p>Gathering history…</p>}
      </div>
    </Panel>
  );
}

/** The stretches without a gap. */
function runsOf<Point extends { readonly time: number }>(
  points: readonly Point[],
  of: Series<Point>["of"],
): (readonly [time: number, value: number])[][] {
  const runs: (readonly [number, number])[][] = [[]];
  for (const point of points) {
    const value = of(point);
    if (value === null) runs.push([]);
    else runs.at(-1)?.push([point.time, value]);
  }
  return runs.filter((run) => run.length > 0);
}

function areaOf(run: readonly string[], floor: number): string {
  return `M${run.join("L")}V${floor}H${Number.parseFloat(run[0] ?? "")}Z`;
}
