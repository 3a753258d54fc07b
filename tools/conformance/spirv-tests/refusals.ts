import { describeExtensions } from "@spv2gen/translator";

/** What the manual says that the compiler refuses. */
const namedRefusals = /no module exports the|pipes|device-side enqueue|needs an FPGA/i;

/** Whether a refusal is one that the manual names, or is of an extension that it does not list. */
export function isNamedRefusal(message: string): boolean {
  const listed = describeExtensions().flatMap(({ name, aliases }) => [name, ...aliases]);
  const unknown = /the extension (\w+) is unknown/.exec(message)?.[1];
  return namedRefusals.test(message) || (unknown !== undefined && !listed.includes(unknown));
}
