import type { Message } from "@varve/server/api";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { Glimpse, Viewer } from "../messages/viewer.tsx";
import { formatBytes } from "../ui/format.ts";
import { formatPlace, urlOf } from "../ui/links.tsx";
import { type Column, Opener, Table } from "../ui/table.tsx";
import { Time } from "../ui/text.tsx";

interface Props {
  readonly messages: readonly Message[];
  /** The place of the one whose contents are shown. */
  readonly open: string | undefined;
  readonly onToggle: (place: string) => void;
  readonly empty: ReactNode;
  readonly outdated?: boolean;
}

export function MessageTable({ messages, open, onToggle, ...rest }: Props): ReactNode {
  const columns: Column<Message>[] = [
    {
      name: "Partition:offset",
      cell: (message) => (
        <Opener
          open={formatPlace(message) === open}
          onToggle={() => onToggle(formatPlace(message))}
        >
          {formatPlace(message)}
        </Opener>
      ),
    },
    { name: "Time", cell: ({ timestamp }) => <Time at={timestamp} /> },
    { name: "Key", cell: ({ key }) => <Glimpse of={key} /> },
    { name: "Value", kind: "fill", cell: ({ value }) => <Glimpse of={value} /> },
    { name: "Size", kind: "number", cell: ({ value }) => formatBytes(value?.sizeBytes ?? 0) },
  ];
  return (
    <Table
      label="Messages"
      columns={columns}
      rows={messages}
      keyOf={({ id }) => id}
      detail={(message) =>
        formatPlace(message) === open && (
          <Viewer of={message}>
            <Link className="button" to={urlOf.message(message.topic, message)}>
              {message.value?.truncated ? "Whole message and story" : "Its story"}
            </Link>
          </Viewer>
        )
      }
      {...rest}
    />
  );
}
