/** Mutations of one section of a zebin, each in that section's own terms. */
import {
  codePrefix,
  fileHeader,
  sectionHeader,
  shaderSection,
  zeInfoSection,
} from "../../../packages/binary/src/format.ts";
import { readSections } from "../../../packages/binary/src/read-elf.ts";
import { mutateBytes, overwrite } from "./bytes.ts";
import type { Dice } from "./dice.ts";
import { mutateDocument } from "./documents.ts";
import { TextMutator } from "./text.ts";

const tableOf = (zebin: Uint8Array): number => Buffer.from(zebin).readUInt32LE(fileHeader.sectionHeaders);

/** The new content goes at the end, so that nothing else moves. */
function withContent(zebin: Uint8Array, section: number, content: Uint8Array): Uint8Array {
  const bytes = Buffer.concat([zebin, content]);
  const header = tableOf(zebin) + section * sectionHeader.bytes;
  bytes.writeUInt32LE(zebin.length, header + sectionHeader.offset);
  bytes.writeUInt32LE(content.length, header + sectionHeader.size);
  return Uint8Array.from(bytes);
}

/** The zeros at the end are never run. */
function mutateCode(code: Uint8Array, dice: Dice, changes: number): Uint8Array {
  const mutated = Uint8Array.from(code);
  const used = mutated.subarray(0, code.findLastIndex((byte) => byte !== 0) + 1);
  for (let change = 0; change < changes; change++) used.set(overwrite(used, dice));
  return mutated;
}

export function zebinMutator(zebin: Uint8Array): (dice: Dice, changes: number) => Uint8Array {
  const sections = readSections(zebin);
  const info = new TextMutator(sections.find(({ name }) => name === zeInfoSection)!.content.text(0));
  const hasShaders = sections.some(({ name }) => name === shaderSection);
  const choices = sections.flatMap(({ name, content: { bytes } }, section) => {
    const choice = (weight: number, mutate: (dice: Dice, changes: number) => Uint8Array) =>
      [[weight, (dice: Dice, changes: number) => withContent(zebin, section, mutate(dice, changes))]] as const;
    if (name === zeInfoSection)
      return choice(hasShaders ? 1 : 8, (dice, changes) => Buffer.from(info.mutate(dice, changes)));
    if (name === shaderSection) return choice(8, (dice, changes) => mutateDocument(bytes, dice, changes));
    if (name.startsWith(codePrefix)) return choice(8, (dice, changes) => mutateCode(bytes, dice, changes));
    return bytes.length > 0 ? choice(1, (dice) => mutateBytes(bytes, dice)) : [];
  });
  function mutateTable(dice: Dice): Uint8Array {
    const bytes = Uint8Array.from(zebin);
    const table = bytes.subarray(tableOf(zebin)).subarray(0, sections.length * sectionHeader.bytes);
    table.set(overwrite(table, dice));
    return bytes;
  }
  return (dice, changes) => dice.weighted([[2, mutateTable], ...choices])(dice, changes);
}
