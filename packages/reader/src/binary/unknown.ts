import { OperandKind, SpvOp, enumerants, opcodes } from "@spv2gen/headers";
import { type Position, refuse } from "@spv2gen/stage";
import { Header, stringAt, stringEnd } from "./words.ts";

function declaredExtensions(words: Uint32Array): string[] {
  const names: string[] = [];
  for (let at: number = Header.Length, end = 0; at < words.length; at = end) {
    end = at + (words[at]! >>> 16);
    if (end === at || end > words.length) break;
    const opcode: SpvOp = words[at]! & 0xffff;
    if (opcode === SpvOp.Extension && stringEnd(words, at + 1, end) > 0) names.push(stringAt(words, at + 1));
  }
  return names;
}

/** Refuses a number that the grammar lacks. If the module declares an extension that is new to us, that is the cause. */
export function refuseUnknown(words: Uint32Array, what: string, position: Position): never {
  const tables = [opcodes(), enumerants(OperandKind.Capability), enumerants(OperandKind.Decoration)];
  const known = new Set(tables.flatMap(({ byValue }) => [...byValue.values()].flatMap((entry) => entry.extensions)));
  const strangers = declaredExtensions(words).filter((name) => !known.has(name));
  if (strangers.length === 0) refuse("invalid", `there is no ${what}`, position);
  refuse(
    "unsupported",
    `unknown ${what}, in a module that uses the unknown extension ${strangers.join(", ")}`,
    position,
  );
}
