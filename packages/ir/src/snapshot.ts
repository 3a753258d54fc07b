/**
 * A module as MessagePack: the magic bytes, a checksum of the rest, then the document. Operations and immediates are
 * stored by name, so a snapshot outlives a renumbering. This entry is apart because msgpackr and zod are slow to load.
 */
import { refuse } from "@spv2gen/stage";
import { Packr } from "msgpackr";
import * as z from "zod/mini";
import { Func, type Value, noValue } from "./func.ts";
import { type Hints, addHints, areHints, hintsOf, wholeFunction } from "./hints.ts";
import { type KernelInfo, Module } from "./module.ts";
import { CodeReader, CodeWriter } from "./snapshot-code.ts";
import { isSnapshot, snapshotMagic } from "./snapshot-magic.ts";
import { verifyModule } from "./verify/module.ts";

const version = 1;
const headerBytes = snapshotMagic.length + 4;
const packr = new Packr({ moreTypes: true, useRecords: false, mapsAsObjects: true });

const linkage = z.enum(["internal", "export", "import"]);
const hints = z.custom<Hints>(areHints);
const documentSchema = z.object({
  operations: z.array(z.tuple([z.string(), z.string()])),
  sourceLines: z.array(z.object({ file: z.string(), line: z.int(), column: z.int() })),
  globals: z.array(
    z.object({
      name: z.string(),
      space: z.int(),
      bytes: z.int(),
      alignment: z.int(),
      linkage,
      readOnly: z.boolean(),
      hostOnly: z.optional(z.boolean()),
      hostName: z.optional(z.string()),
      hints: z.optional(hints),
      initializer: z.optional(z.instanceof(Uint8Array)),
      pointers: z.array(z.object({ offset: z.int(), target: z.int(), addend: z.int() })),
    }),
  ),
  functions: z.array(
    z.object({
      name: z.string(),
      linkage,
      inlining: z.enum(["default", "always", "never"]),
      // The verifier checks its fields.
      kernel: z.optional(z.looseObject({})),
      attributes: z.array(z.tuple([z.string(), z.string()])),
      returnType: z.int32(),
      parameterTypes: z.array(z.int32()),
      code: z.instanceof(Int32Array),
      hints: z.optional(z.array(z.tuple([z.int(), hints]))),
    }),
  ),
});

/** FNV-1a. */
function checksum(bytes: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < bytes.length; index++) hash = Math.imul(hash ^ bytes[index]!, 0x01000193);
  return hash >>> 0;
}

/** What may have hints, in the order by which a snapshot numbers it. */
function subjectsOf(func: Func): Value[] {
  const subjects = [wholeFunction, ...func.parameters];
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value)) subjects.push(value);
  return subjects;
}

const numberedHints = (func: Func): (readonly [number, Hints])[] =>
  subjectsOf(func).flatMap((value, number) =>
    func.hints!.has(value) ? [[number, hintsOf(func, value)] as const] : [],
  );

export function saveSnapshot(module: Module): Uint8Array {
  const writer = new CodeWriter();
  const functions = module.functions.map((func) => ({
    name: func.name,
    linkage: func.linkage,
    inlining: func.inlining,
    kernel: func.kernel,
    attributes: [...func.attributes],
    returnType: func.returnType,
    parameterTypes: func.parameters.map((parameter) => func.type(parameter)),
    code: writer.write(func),
    ...(func.hints && { hints: numberedHints(func) }),
  }));
  const { sourceLines, globals } = module;
  const document = packr.pack({ version, operations: writer.operations, sourceLines, globals, functions });
  const bytes = new Uint8Array(headerBytes + document.length);
  bytes.set(snapshotMagic);
  new DataView(bytes.buffer).setUint32(snapshotMagic.length, checksum(document), true);
  bytes.set(document, headerBytes);
  return bytes;
}

const damaged = (why: string): never => refuse("invalid", `the snapshot is damaged: ${why}`);

function unpack(bytes: Uint8Array): unknown {
  if (!isSnapshot(bytes)) refuse("invalid", "this is not a snapshot");
  if (bytes.length < headerBytes) damaged("it is cut short");
  // A copy, as the module keeps views of it.
  const document = new Uint8Array(bytes.subarray(headerBytes));
  if (new DataView(bytes.buffer, bytes.byteOffset).getUint32(snapshotMagic.length, true) !== checksum(document))
    damaged("its checksum is wrong");
  try {
    return packr.unpack(document);
  } catch {
    return damaged("it is not MessagePack");
  }
}

/** Loads and verifies a snapshot. */
export function loadSnapshot(bytes: Uint8Array): Module {
  const data = unpack(bytes);
  const saved = z.object({ version: z.int() }).safeParse(data).data?.version ?? damaged("it has no version");
  if (saved !== version)
    refuse("unsupported", `the snapshot has version ${saved}, and spv2gen reads version ${version}`);
  const parsed = documentSchema.safeParse(data);
  if (!parsed.success) return damaged(`${parsed.error.issues[0]!.path.join(".")} is malformed`);
  const reader = new CodeReader(parsed.data.operations, damaged);
  const module = new Module();
  module.sourceLines = parsed.data.sourceLines;
  module.globals = parsed.data.globals;
  module.functions = parsed.data.functions.map((stored) => {
    const func = new Func(stored.name, stored.returnType, stored.parameterTypes);
    func.linkage = stored.linkage;
    func.inlining = stored.inlining;
    func.kernel = stored.kernel as KernelInfo | undefined;
    for (const [key, value] of stored.attributes) func.attributes.set(key, value);
    reader.read(stored.code, func);
    const subjects = stored.hints ? subjectsOf(func) : [];
    for (const [number, list] of stored.hints ?? [])
      addHints(func, subjects[number] ?? damaged("a hint has no subject"), list);
    return func;
  });
  const [problem] = verifyModule(module);
  return problem === undefined ? module : damaged(problem);
}
