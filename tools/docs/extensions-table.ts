import { findDevice } from "@spv2gen/machine";
import { describeExtensions } from "@spv2gen/translator";
import { kindsOfDevice } from "../../packages/spv2gen/src/device-kinds.ts";
import { withTable } from "./generated-table.ts";

export const extensionsPage: URL = new URL("../../docs/extensions.md", import.meta.url);

/** The page, with its table as the registry has it now. */
export function withCurrentTable(page: string): string {
  const heading = ["Extension", ...kindsOfDevice, "What it does"];
  const rows = describeExtensions(kindsOfDevice.map(findDevice)).map(({ name, aliases, support, summary }) => [
    [name, ...aliases].map((each) => `\`${each}\``).join(", "),
    ...Object.values(support),
    summary,
  ]);
  return withTable(page, heading, rows);
}
