import type {
  FragmentFacts,
  GraphicsInfo,
  ResourceLayout,
  ShaderResource,
  ShaderStage,
  SourceLine,
} from "@spv2gen/stage";
import { Func, type FuncData } from "./func.ts";
import type { Hints } from "./hints.ts";
import type { AddressSpace } from "./types.ts";

export class Module {
  /** Calls name their callee by index. */
  functions: Func[] = [];
  globals: Global[] = [];
  /** `Func.location` indexes this from 1; 0 is an unknown place. */
  sourceLines: SourceLine[] = [];

  /** A copy that a stage can change in place. */
  clone(): Module {
    return Module.fromData(this.toData());
  }
  toData(): ModuleData {
    return {
      functions: this.functions.map((func) => func.toData()),
      globals: this.globals.map((global) => ({ ...global })),
      sourceLines: this.sourceLines.slice(),
    };
  }
  /** The module takes the data over. */
  static fromData(data: ModuleData): Module {
    return Object.assign(new Module(), data, { functions: data.functions.map((func) => Func.fromData(func)) });
  }
}

/** A module as data that can be posted to another thread of the same build. */
export interface ModuleData extends Pick<Module, "globals" | "sourceLines"> {
  readonly functions: readonly FuncData[];
}

/** The attribute that names the device for which a function has been lowered. */
export const loweredForAttribute = "spv2gen-lowered-for";

/** Whether a module is lowering's own output, read back from text or a snapshot. It must not be optimized again. */
export const isLowered = (module: Module): boolean =>
  module.functions.some((func) => func.attributes.has(loweredForAttribute));

/** `export` is visible to other modules and to the host; `import` is defined elsewhere. */
export type Linkage = "internal" | "export" | "import";

/** A variable outside any function, or a work-group's variable in local memory. */
export interface Global {
  readonly name: string;
  readonly space: AddressSpace;
  readonly bytes: number;
  readonly alignment: number;
  readonly linkage: Linkage;
  readonly readOnly: boolean;
  /** Without one, global memory starts as zeros and local memory undefined. */
  readonly initializer?: Uint8Array;
  /** 64-bit addresses within the initializer. */
  readonly pointers: readonly GlobalPointer[];
  /** Lowering makes these: strings that `printf` names to the host, and that no kernel can read. */
  readonly hostOnly?: boolean;
  /** What the host calls it, in the binary's table of such names. */
  readonly hostName?: string | undefined;
  readonly hints?: Hints | undefined;
}

export interface GlobalPointer {
  readonly offset: number;
  /** An index into `Module.globals`. */
  readonly target: number;
  readonly addend: number;
}

/** What the host passes for one argument of a kernel. */
export interface KernelArgument {
  readonly kind: "value" | "global" | "constant" | "local" | "image" | "sampler";
  readonly name: string;
  /** As OpenCL C spells it: `float4*`, `image2d_t`. */
  readonly typeName: string;
  /** A value's size; 8 for the other kinds. */
  readonly bytes: number;
  /** A value's alignment, or that of what a pointer points to. */
  readonly alignment: number;
  readonly access: "read" | "write" | "readwrite";
  /** Any of `const`, `restrict` and `volatile`. */
  readonly qualifiers: readonly string[];
}

/** Where a kernel's parameter comes from. A vector or struct argument gives one parameter for each scalar in it. */
export interface ArgumentPiece {
  readonly argument: number;
  readonly offset: number;
}

export interface KernelInfo {
  readonly arguments: readonly KernelArgument[];
  /** One for each parameter of the function. */
  readonly pieces: readonly ArgumentPiece[];
  readonly requiredGroupSize?: readonly [number, number, number];
  readonly requiredSubgroupSize?: number;
  /** Set for a stage of a Vulkan pipeline, which has no arguments. */
  readonly shader?: ShaderInfo;
  /** Lowering adds this. */
  readonly memory?: KernelMemory;
}

export interface ShaderInfo {
  readonly stage: ShaderStage;
  readonly resources: readonly ShaderResource[];
  /** Otherwise denormals may be flushed, as the hardware does unless it is told not to. */
  readonly keepsDenormals: boolean;
  /** Otherwise all lanes choose the same element of an array of images or samplers. */
  readonly hasNonUniformIndices?: boolean;
  /** Set for every stage but compute. */
  readonly graphics?: GraphicsInfo;
  /** Lowering adds this. */
  readonly layout?: ResourceLayout;
  /** Lowering adds this to a fragment shader. */
  readonly fragment?: FragmentFacts;
  /** What lowering settles of a graphics stage's `ShaderState`, which is a type of the machine. */
  readonly state?: object;
}

export interface KernelMemory {
  /** Static local memory. The kernel itself adds this to its `local` arguments. */
  readonly localBytes: number;
  /** The whole private frame, with those of the callees. */
  readonly privateBytesPerLane: number;
  readonly privateMemory: "scratch" | "global";
  /** 32, or 16 if the private frame fits scratch only at 16 lanes. */
  readonly widestSimd: number;
  /** Set if each lane's stack is to be larger than the default. */
  readonly enlargedStackBytes?: number;
}
