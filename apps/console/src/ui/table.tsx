import "./table.css";
import { type ReactNode, useState } from "react";
import { HoldRows } from "./dialog.tsx";

export interface Column<Row, Order extends string = never> {
  readonly name: string;
  readonly cell: (row: Row) => ReactNode;
  /** `fill` takes the width that is left, and never more. `actions` has no heading to see. */
  readonly kind?: "number" | "fill" | "actions";
  readonly order?: Order;
}

interface Props<Row, Order extends string> {
  readonly label: string;
  /** The first names the row: `j` and `k` move between the links or buttons in it. */
  readonly columns: readonly (Column<Row, Order> | false)[];
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row) => string | number;
  readonly empty?: ReactNode;
  /** What is shown under a row that is open. */
  readonly detail?: (row: Row) => ReactNode;
  /** Names ascend, and numbers descend. */
  readonly order?: { readonly by: Order; readonly set: (order: Order) => void };
  readonly outdated?: boolean;
}

export function Table<Row, Order extends string = never>(props: Props<Row, Order>): ReactNode {
  const { label, keyOf, empty, detail, order, outdated } = props;
  const [held, hold] = useState(false);
  const [rows, setRows] = useState(props.rows);
  if (!held && rows !== props.rows) setRows(props.rows);
  const columns = props.columns.filter((column) => column !== false);
  if (rows.length === 0) return empty;
  return (
    <table className="table" aria-label={label} aria-busy={outdated}>
      <thead>
        <tr>
          {columns.map((column) => (
            <Heading key={column.name} column={column} order={order} />
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => {
          const opened = detail?.(row);
          return (
            <HoldRows key={keyOf(row)} value={hold}>
              <tr>
                {columns.map(({ name, kind, cell }, index) =>
                  index === 0 ? (
                    <th key={name} scope="row" className={kind}>
                      {cell(row)}
                    </th>
                  ) : (
                    <td key={name} className={kind} data-name={name}>
                      {cell(row)}
                    </td>
                  ),
                )}
              </tr>
              {opened && (
                <tr className="detail">
                  <td colSpan={columns.length}>{opened}</td>
                </tr>
              )}
            </HoldRows>
          );
        })}
      </tbody>
    </table>
  );
}

interface HeadingProps<Row, Order extends string> extends Pick<Props<Row, Order>, "order"> {
  readonly column: Column<Row, Order>;
}

function Heading<Row, Order extends string>(props: HeadingProps<Row, Order>): ReactNode {
  const { name, kind, order: own } = props.column;
  const { order } = props;
  const direction = kind === "number" ? "descending" : "ascending";
  return (
    <th scope="col" className={kind} aria-sort={own && own === order?.by ? direction : undefined}>
      {own && order ? (
        <button type="button" onClick={() => order.set(own)}>
          {name}
        </button>
      ) : (
        <span className={kind === "actions" ? "unseen" : undefined}>{name}</span>
      )}
    </th>
  );
}

interface OpenerProps {
  readonly open: boolean;
  readonly onToggle: () => void;
  readonly children: ReactNode;
}

/** Opens a row's detail. The whole row answers to the pointer. */
export function Opener({ open, onToggle, children }: OpenerProps): ReactNode {
  return (
    <button type="button" className="opener" aria-expanded={open} onClick={onToggle}>
      {children}
    </button>
  );
}
