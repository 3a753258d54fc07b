import { readFileSync } from "node:fs";
import { type Instruction, decodeAt, findDevice, printInstruction } from "../src/index.ts";

export const bmg = findDevice("bmg");

export interface Sample {
  readonly bytes: Uint8Array;
  readonly text: string;
}

export const linesOf = (file: string) =>
  readFileSync(new URL(file, import.meta.url), "utf8")
    .split(/\r?\n/)
    .filter((line) => line !== "" && !line.startsWith("#"));

export function sampleOf(line: string): Sample {
  const [, hex, text] = /^(\w+) +(.*)$/.exec(line)!;
  return { bytes: new Uint8Array(Buffer.from(hex!, "hex")), text: text! };
}

export const encodings = linesOf("xe2-encodings.txt").map(sampleOf);

/** The sample whose text starts in this way, with some fields changed. */
export function instructionOf(start: string, changes: Partial<Instruction> = {}): Instruction {
  const sample = encodings.find(({ text }) => text.startsWith(start));
  if (sample === undefined) throw new Error(`no sample starts with "${start}"`);
  return Object.assign(decodeAt(sample.bytes, 0, bmg), changes);
}

export const textOf = (instruction: Instruction, device = bmg) =>
  printInstruction(instruction, device)
    .replace(/\/\/.*/, "")
    .replace(/ +/g, " ")
    .trim();
