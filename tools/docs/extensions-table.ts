import { findDevice } from "@spv2gen/machine";
import { describeExtensions } from "@spv2gen/translator";
import { kindsOfDevice } from "../../packages/spv2gen/src/device-kinds.ts";

export const extensionsPage: URL = new URL("../../docs/extensions.md", import.meta.url);

const generatedPart = /(?<=<!-- prettier-ignore-start -->\n)[^]*(?=<!-- prettier-ignore-end -->)/;

/** The page, with its table as the registry has it now. */
export function withCurrentTable(page: string): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |\n`;
  const heading = ["Extension", ...kindsOfDevice, "What it does"];
  const rows = describeExtensions(kindsOfDevice.map(findDevice)).map(({ name, aliases, support, summary }) => [
    [name, ...aliases].map((each) => `\`${each}\``).join(", "),
    ...Object.values(support),
    summary,
  ]);
  return page.replace(generatedPart, () => [heading, heading.map(() => "---"), ...rows].map(line).join(""));
}
