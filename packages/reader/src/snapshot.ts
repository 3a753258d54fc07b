/** A checked module is its words and indexes into them. Loading checks the words again, which also makes the indexes. */
import { bytesOfWords, packSnapshot, unpackSnapshot, wordBytesSchema } from "@spv2gen/stage/snapshot";
import * as z from "zod/mini";
import type { Module } from "./binary/module.ts";
import { readModule } from "./binary/read-module.ts";

const format = { stages: ["reader"], version: 1, schema: z.object({ words: wordBytesSchema }) } as const;

export const saveSnapshot = ({ words }: Module): Uint8Array =>
  packSnapshot(format, "reader", { words: bytesOfWords(words) });

export const loadSnapshot = (bytes: Uint8Array): Module => readModule(unpackSnapshot(format, bytes).words);
