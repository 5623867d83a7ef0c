import type { ReactNode } from "react";
import { Select } from "../ui/fields.tsx";
import { useView } from "../ui/use-view.ts";

/** Through `?partition=`. */
export function PartitionPicker(props: {
  readonly count: number;
  readonly all: boolean;
}): ReactNode {
  const { count, all } = props;
  const view = useView();
  const numbers = Array.from({ length: count }, (_, index) => [`#${index}`, String(index)]);
  return (
    <Select
      label="Partition"
      // Names that are numbers would be listed before "All".
      options={
        Object.fromEntries(all ? [["#", "All"], ...numbers] : numbers) as Record<string, string>
      }
      value={`#${view.get("partition") ?? (all ? "" : 0)}`}
      onChange={(event) => view.set({ partition: event.target.value.slice(1) })}
    />
  );
}
