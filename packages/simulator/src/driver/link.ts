/** What the driver does when it builds a program: places its data, and applies relocations. */
import {
  type DataSection,
  type Device,
  type Kernel,
  type Linkable,
  type Program,
  RelocationKind,
  crossThreadOffsetSymbol,
  tileNumberSymbol,
} from "@spv2gen/machine";
import { checkLimit, refuse, alignUp } from "@spv2gen/stage";
import { codeAddress } from "../code.ts";
import { AddressSpace, Region } from "../memory.ts";
import { implicitBlockRoom, perThreadDataOffset } from "./dispatch.ts";

/** The instruction heap is 4 GiB; a function's address has these bits above its offset in the heap. */
const instructionHeap = 0xffff8000_00000000n;
/** Strings are the host's, so their addresses are in no region. */
const stringsHigh = 0x00002f00;
const codeAlignment = 64;

type Resolve = (symbol: string, kind: RelocationKind) => bigint | undefined;

function relocate(bytes: Uint8Array, { relocations = [] }: Linkable, resolve: Resolve, adds: boolean): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (const { offset, kind, symbol, addend = 0 } of relocations) {
    const wide = kind === RelocationKind.Address;
    if (offset < 0 || offset + (wide ? 8 : 4) > bytes.length)
      refuse("invalid", `a relocation at ${offset} is outside its section`);
    const address =
      (resolve(symbol, kind) ?? refuse("invalid", `the program does not define the symbol ${symbol}`)) + BigInt(addend);
    const word = Number(BigInt.asUintN(32, kind === RelocationKind.AddressHigh ? address >> 32n : address));
    if (wide) view.setBigUint64(offset, address + (adds ? view.getBigUint64(offset, true) : 0n), true);
    else view.setUint32(offset, word + (adds ? view.getUint32(offset, true) : 0), true);
  }
}

export class LinkedProgram {
  readonly memory: AddressSpace = new AddressSpace();
  readonly constants: Region;
  readonly globals: Region;
  readonly strings: Region;
  readonly tileNumber: Uint32Array = new Uint32Array(1);
  readonly #program: Program;
  readonly #device: Device;
  readonly #symbols = new Map<string, bigint>([["", 0n]]);
  /** Shared functions follow every kernel at one offset, since their addresses can be kept in data. */
  readonly #functionsOffset: number;

  constructor(program: Program, device: Device) {
    this.#program = program;
    this.#device = device;
    this.#functionsOffset = alignUp(
      program.kernels.reduce((most, { code }) => Math.max(most, code.length), 0),
      codeAlignment,
    );
    const copy = (section: DataSection | undefined): Uint8Array => {
      const size = (section?.bytes.length ?? 0) + (section?.zeroBytes ?? 0);
      checkLimit("simulatedBytes", size);
      const bytes = new Uint8Array(size);
      bytes.set(section?.bytes ?? []);
      return bytes;
    };
    this.constants = this.memory.map("the program's constants", copy(program.constants), false);
    this.globals = this.memory.map("the program's variables", copy(program.globals));
    this.strings = new Region("the program's strings", copy(program.strings), false, stringsHigh);

    const tile = device.hasTiles && this.memory.map("the tile's number", new Uint8Array(this.tileNumber.buffer), false);
    this.#symbols.set(tileNumberSymbol, tile ? tile.address : 0n);

    const sections = (["constants", "globals", "strings"] as const).map(
      (key) => [program[key] ?? {}, this[key]] as const,
    );
    for (const [section, region] of sections) define(this.#symbols, section, region.address);
    define(this.#symbols, program.functions ?? {}, instructionHeap + BigInt(codeAddress + this.#functionsOffset));
    for (const [section, region] of sections)
      relocate(region.bytes, section, (symbol) => this.#symbols.get(symbol), true);
  }

  /** The kernel's relocated code, and after it that of any shared functions. */
  codeOf(kernel: Kernel): Uint8Array {
    const { functions, implicitArgumentsVersion = 0 } = this.#program;
    const own = new Map([[crossThreadOffsetSymbol, BigInt(implicitBlockRoom(kernel, implicitArgumentsVersion))]]);
    define(own, kernel, instructionHeap + BigInt(codeAddress));
    const resolve: Resolve = (symbol, kind) =>
      kind === RelocationKind.PerThreadPayloadOffset
        ? BigInt(perThreadDataOffset(kernel, this.#device))
        : (own.get(symbol) ?? this.#symbols.get(symbol));
    const code = new Uint8Array(functions ? this.#functionsOffset + functions.code.length : kernel.code.length);
    code.set(kernel.code);
    relocate(code, kernel, resolve, false);
    if (functions) {
      code.set(functions.code, this.#functionsOffset);
      relocate(code.subarray(this.#functionsOffset), functions, resolve, false);
    }
    return code;
  }
}

function define(symbols: Map<string, bigint>, section: Linkable, address: bigint): void {
  for (const { name, offset } of section.symbols ?? []) symbols.set(name, address + BigInt(offset));
}
