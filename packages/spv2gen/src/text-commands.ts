import { readZebin } from "@spv2gen/binary/read";
import { loadSnapshot as loadProgram } from "@spv2gen/codegen/snapshot";
import { formatOf, holdsSpirv } from "@spv2gen/compiler";
import { parseModule, printModule } from "@spv2gen/ir";
import { loadSnapshot as loadIr } from "@spv2gen/ir/snapshot";
import { assemble, disassemble } from "@spv2gen/reader";
import { snapshotStageOf } from "@spv2gen/stage";
import { type AssemblyFlags, assembleProgram } from "./assembly/assemble.ts";
import { assemblyText } from "./assembly/print.ts";
import { spirvOf } from "./spirv.ts";
import { checkCompiledFor, isCompiled, zebinIn } from "./binaries.ts";
import { planOutputs } from "./compile/outputs.ts";
import { readInput, writeOutput } from "./files.ts";
import { printText } from "./terminal.ts";
import { checkDevice } from "./options.ts";

export interface DisFlags {
  readonly device?: string;
  readonly rawId?: boolean;
}

export interface AsmFlags extends AssemblyFlags {
  readonly output?: string;
}

function textOf(input: Uint8Array, { device, rawId: rawIds }: DisFlags): string {
  if (isCompiled(input)) {
    const program = readZebin(zebinIn(input, device), { lineTable: true });
    checkCompiledFor(program.ipVersion, device);
    return assemblyText(program);
  }
  if (holdsSpirv(input)) return disassemble(spirvOf(input), { rawIds });
  if (snapshotStageOf(input) === "codegen") return assemblyText(loadProgram(input));
  return printModule(formatOf(input) === "ir" ? parseModule(input) : loadIr(input));
}

export function disCommand(file: string, flags: DisFlags): void {
  if (flags.device !== undefined) checkDevice(flags.device);
  printText(textOf(readInput(file), flags));
}

/** A comment, a label, a predicate or an execution size, none of which can start SPIR-V text. */
const machineStart = /^\s*(\/[/*]|\(|\w+:|[a-z][\w.]*\s+\()/;
const sniffedBytes = 1 << 12;

export function asmCommand(file: string, flags: AsmFlags): void {
  if (flags.device !== undefined) checkDevice(flags.device);
  const input = readInput(file);
  const isMachineCode = machineStart.test(new TextDecoder().decode(input.subarray(0, sniffedBytes)));
  const { files, clashes } = planOutputs([file], flags, { extension: isMachineCode ? ".bin" : ".spv", isText: false });
  if (files[0] === undefined) throw clashes[0]!;
  writeOutput(files[0].output, isMachineCode ? assembleProgram(input, flags) : assemble(input));
}
