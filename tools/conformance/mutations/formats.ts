/** For each format: how a seed becomes a file of it, how that is mutated, and what a user would do with the result. */
import { readFile } from "node:fs/promises";
import { writeArchive } from "@spv2gen/binary";
import { readZebin } from "@spv2gen/binary/read";
import { type CompileOptions, type OutputForm, compile } from "@spv2gen/compiler";
import { opcodes } from "@spv2gen/headers";
import { Opcode } from "@spv2gen/machine";
import { describeOpcodes } from "@spv2gen/ir";
import { disassemble, isSpirvBinary } from "@spv2gen/reader";
import { CompileError, snapshotStages } from "@spv2gen/stage";
import { sealed } from "@spv2gen/stage/snapshot";
import { SnapshotField } from "../../../packages/stage/src/snapshot-header.ts";
import { assembleProgram } from "../../../packages/spv2gen/src/assembly/assemble.ts";
import { assemblyText } from "../../../packages/spv2gen/src/assembly/print.ts";
import { zebinIn } from "../../../packages/spv2gen/src/binaries.ts";
import { igcBinary } from "../../peers/igc.ts";
import { mutateBytes } from "./bytes.ts";
import type { Dice } from "./dice.ts";
import { mutateDocument } from "./documents.ts";
import { launch } from "./launch.ts";
import { mutateSpirv } from "./spirv.ts";
import { TextMutator } from "./text.ts";
import { zebinMutator } from "./zebin.ts";

/** A seed that compiles with these options. */
export interface Source {
  readonly inputs: readonly Uint8Array[];
  readonly options: CompileOptions & { readonly device: string };
}

export interface Subject {
  readonly original: Uint8Array;
  readonly mutate: (dice: Dice, changes: number) => Uint8Array;
  /** Throws `CompileError` if it is refused. */
  readonly use: (input: Uint8Array, dice: Dice) => void;
}

/** Gives nothing if the seed has no file of this format. */
type Format = (source: Source, dice: Dice) => Subject | undefined | Promise<Subject | undefined>;

const textOf = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

export const isRefusal = (error: unknown): boolean => error instanceof CompileError;

export const emitted = (
  { inputs, options }: Source,
  emit: OutputForm,
  more: Partial<CompileOptions> = {},
): Uint8Array => compile(inputs.length > 1 ? inputs : inputs[0]!, { ...options, emit, ...more }).output;

function textSubject(text: string, vocabulary: string, use: Subject["use"]): Subject {
  const mutator = new TextMutator(text, vocabulary);
  return { original: Buffer.from(text), mutate: (dice, changes) => Buffer.from(mutator.mutate(dice, changes)), use };
}

/** A few of a format's words, so that those of the file itself still have their chance. */
const someOf = (words: readonly string[], dice: Dice): string =>
  Array.from({ length: 16 }, () => dice.pick(words)).join(" ");

/** One module of a pipeline is mutated, and compiled alone or now and then linked with the others. */
function oneModule({ inputs, options }: Source, dice: Dice): Omit<Subject, "mutate"> | undefined {
  const index = dice.below(inputs.length);
  const isLinked = dice.oneIn(3);
  const use: Subject["use"] = (input, dice) => {
    if (isSpirvBinary(input) && dice.oneIn(16)) disassemble(input);
    emitted({ inputs: isLinked ? inputs.with(index, input) : [input], options }, "zebin", { verify: true });
  };
  return isSpirvBinary(inputs[index]!) ? { original: inputs[index]!, use } : undefined;
}

const spirv: Format = (source, dice) => {
  const module = oneModule(source, dice);
  return module && { ...module, mutate: (dice, changes) => mutateSpirv(module.original, dice, changes) };
};

const spirvText: Format = (source, dice) => {
  const module = oneModule(source, dice);
  const vocabulary = someOf([...opcodes().byName.keys()], dice);
  return module && textSubject(disassemble(module.original).replaceAll(/^( +|;.*\n)/gm, ""), vocabulary, module.use);
};

const irWords = describeOpcodes().flatMap(({ name, kind }) => (kind === "Instruction" ? [name.toLowerCase()] : []));

const irText: Format = (source, dice) => {
  const text = textOf(emitted(source, dice.oneIn(3) ? "genisa" : "ir"));
  const vocabulary = `${someOf(irWords, dice)} i1 i8 i16 i32 i64 half float double ptr`;
  return textSubject(
    text,
    vocabulary,
    (input) => void emitted({ ...source, inputs: [input] }, "zebin", { verify: true }),
  );
};

const snapshot: Format = (source, dice) => {
  const original = emitted(source, "snapshot", { stopAfter: dice.pick(snapshotStages) });
  const [header, document] = [original.subarray(0, SnapshotField.Document), original.subarray(SnapshotField.Document)];
  const mutate: Subject["mutate"] = (dice, changes) =>
    sealed(
      Buffer.concat([header, dice.oneIn(8) ? mutateBytes(document, dice) : mutateDocument(document, dice, changes)]),
    );
  const use: Subject["use"] = (input, dice) =>
    void emitted({ ...source, inputs: [input] }, dice.oneIn(4) ? "asm" : "zebin", { verify: true });
  return { original, mutate, use };
};

async function zebinOf(source: Source, dice: Dice): Promise<Uint8Array | undefined> {
  const [input] = source.inputs;
  const isKernel = source.inputs.length === 1 && isSpirvBinary(input!) && disassemble(input!).includes("Point Kernel");
  if (!isKernel || !dice.oneIn(4)) return emitted(source, "zebin", { lineTable: true });
  const built = await igcBinary(input!, source.options.device);
  return "path" in built ? readFile(built.path) : undefined;
}

const zebin: Format = async (source, dice) => {
  const member = await zebinOf(source, dice);
  if (!member) return undefined;
  const { device } = source.options;
  const isArchived = dice.oneIn(6);
  const wrapped = (zebin: Uint8Array): Uint8Array => (isArchived ? writeArchive([{ device, zebin }]) : zebin);
  const mutate = zebinMutator(member);
  const original = wrapped(member);
  const headerBytes = original.length - member.length;
  return {
    original,
    mutate: (dice, changes) =>
      isArchived && dice.oneIn(2)
        ? Buffer.concat([mutateBytes(original.subarray(0, headerBytes), dice), original.subarray(headerBytes)])
        : wrapped(mutate(dice, changes)),
    use(input, dice) {
      const isListed = dice.oneIn(3);
      const program = readZebin(zebinIn(input, device), { lineTable: isListed });
      if (isListed) assemblyText(program);
      else launch(program);
    },
  };
};

const machineWords = Object.keys(Opcode).map((name) => name.toLowerCase());

const machineText: Format = async (source, dice) => {
  const binary = await zebinOf(source, dice);
  if (!binary) return undefined;
  const text = assemblyText(readZebin(binary)).replaceAll(/^ *illegal.*\n/gm, "");
  const vocabulary = `${someOf(machineWords, dice)} ub b uw w ud d uq q hf f df null acc0 a0 f0 sr0 cr0 ip`;
  return textSubject(text, vocabulary, (input, dice) => {
    const assembled = assembleProgram(input, { device: source.options.device, unchecked: dice.oneIn(2) });
    if (dice.oneIn(4)) launch(readZebin(assembled));
  });
};

/** `share` is in percent. Small files keep a case near a millisecond. */
export const formats: Readonly<Record<string, { share: number; mostBytes: number; prepare: Format }>> = {
  spirv: { share: 50, mostBytes: 2500, prepare: spirv },
  "spirv-text": { share: 13, mostBytes: 4000, prepare: spirvText },
  ir: { share: 16, mostBytes: 4000, prepare: irText },
  snapshot: { share: 12, mostBytes: 5000, prepare: snapshot },
  zebin: { share: 5, mostBytes: 6000, prepare: zebin },
  assembly: { share: 4, mostBytes: 7000, prepare: machineText },
};
