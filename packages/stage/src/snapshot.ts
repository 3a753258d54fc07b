/** The container of every stage's snapshot. This entry is apart because msgpackr and zod are slow to load. */
import { Packr } from "msgpackr";
import * as z from "zod/mini";
import { refuse } from "./errors.ts";
import { checkLimit } from "./limits.ts";
import {
  SnapshotField,
  type SnapshotStage,
  isSnapshot,
  snapshotMagic,
  snapshotStageOf,
  snapshotStages,
} from "./snapshot-header.ts";

export interface SnapshotFormat<Document> {
  /** The stages whose output has this form. */
  readonly stages: readonly SnapshotStage[];
  /** Rises whenever an older snapshot would be misread. */
  readonly version: number;
  readonly schema: z.ZodMiniType<Document>;
}

/** Plain MessagePack: with its extension types, msgpackr writes other bytes in a browser than in Node. */
const packr = new Packr({
  useRecords: false,
  mapsAsObjects: true,
  variableMapSize: true,
  skipValues: [undefined],
  structuredClone: false,
});

/** FNV-1a. */
function checksum(snapshot: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let at: number = SnapshotField.Stage; at < snapshot.length; at++)
    hash = Math.imul(hash ^ snapshot[at]!, 0x01000193);
  return hash >>> 0;
}

export const refuseDamaged = (why: string): never => refuse("invalid", `the snapshot is damaged: ${why}`);

/** A document holds no typed array but `Uint8Array`. */
export const bytesOfWords = (words: Int32Array | Uint32Array): Uint8Array =>
  new Uint8Array(words.buffer, words.byteOffset, words.byteLength);

export const wordBytesSchema: z.ZodMiniType<Uint8Array> = z
  .instanceof(Uint8Array)
  .check(z.refine(({ length }) => length % Int32Array.BYTES_PER_ELEMENT === 0));

export function packSnapshot({ version }: SnapshotFormat<unknown>, stage: SnapshotStage, document: object): Uint8Array {
  const body = packr.pack(document);
  const bytes = new Uint8Array(SnapshotField.Document + body.length);
  bytes.set(snapshotMagic);
  bytes[SnapshotField.Stage] = snapshotStages.indexOf(stage);
  bytes[SnapshotField.Version] = version;
  bytes.set(body, SnapshotField.Document);
  return sealed(bytes);
}

/** Sets the checksum, in place. */
export function sealed(snapshot: Uint8Array): Uint8Array {
  new DataView(snapshot.buffer, snapshot.byteOffset).setUint32(SnapshotField.Checksum, checksum(snapshot), true);
  return snapshot;
}

function checkHeader({ stages, version }: SnapshotFormat<unknown>, bytes: Uint8Array): void {
  checkLimit("inputBytes", bytes.length);
  if (!isSnapshot(bytes)) refuse("invalid", "this is not a snapshot");
  if (bytes.length <= SnapshotField.Document) refuseDamaged("it is cut short");
  if (new DataView(bytes.buffer, bytes.byteOffset).getUint32(SnapshotField.Checksum, true) !== checksum(bytes))
    refuseDamaged("its checksum is wrong");
  const stage =
    snapshotStageOf(bytes) ?? refuse("unsupported", "the snapshot is of a stage that spv2gen does not have");
  if (!stages.includes(stage)) refuse("invalid", `the snapshot is of the stage ${stage}, not ${stages.join(" or ")}`);
  const saved = bytes[SnapshotField.Version]!;
  if (saved !== version)
    refuse("unsupported", `the snapshot has version ${saved}, and spv2gen reads version ${version}`);
}

export function unpackSnapshot<Document>(format: SnapshotFormat<Document>, bytes: Uint8Array): Document {
  checkHeader(format, bytes);
  let content: unknown;
  try {
    // A copy, as the document keeps views of it.
    content = packr.unpack(new Uint8Array(bytes.subarray(SnapshotField.Document)));
  } catch {
    refuseDamaged("it is not MessagePack");
  }
  const parsed = format.schema.safeParse(content);
  return parsed.success ? parsed.data : refuseDamaged(`${parsed.error.issues[0]!.path.join(".") || "it"} is malformed`);
}
