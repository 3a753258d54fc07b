import type {
  BuiltIn,
  Capability,
  Decoration,
  ExecutionMode,
  FunctionControl,
  SpvOp,
  StorageClass,
} from "@spv2gen/headers";
import type { AddressSpace, Func, Global, Type, Value } from "@spv2gen/ir";
import type { AppliedDecoration, AppliedMode, Module as SpirvModule } from "@spv2gen/reader";
import type { Linker } from "../linker.ts";
import type { Handler, Translated, Translator } from "../translator.ts";
import type { SpirvType } from "../types.ts";
import type { Unit } from "../unit.ts";
import type { Target } from "./target.ts";

/** Gives the components of a built-in integer, or of a vector of them. */
export interface BuiltInReader {
  readonly components: number;
  /** `type` is the integer type that the module wants; a result of another width is truncated or extended with zeros. */
  readonly read: (translator: Translator, component: number, type: Type) => Value;
}

/**
 * Translates an instruction, or leaves it to `next`: another extension's handler, the core's, or a refusal. `number` is
 * the opcode, or that of the extended instruction. It may not add a block: call a helper function for a loop.
 */
export type Interceptor = (translator: Translator, next: Handler, number: number) => Translated | void;

type By<Key extends number, Item> = Readonly<Partial<Record<Key, Item>>>;

export type Interceptors<Key extends number = SpvOp> = By<Key, Interceptor>;

/** Reads an execution mode of the kernel `translator.func`, before its body is translated. */
export type ModeHandler = (translator: Translator, mode: AppliedMode) => void;

/** What an extension adds to the translation of one module. */
export interface Hooks {
  /** Within functions, and in `OpSpecConstantOp`. A composite constant is an `OpCompositeConstruct`. */
  readonly instructions?: Interceptors;
  /** By the name that `OpExtInstImport` gives. Operand 0 is the first after the instruction's number. */
  readonly instructionSets?: Readonly<Record<string, Interceptors<number>>>;
  /** Values that are defined outside functions. Each is made in a function's first block, at its first use there. */
  readonly constants?: Interceptors;
  /** Fills in a type's layout, or leaves it to `next`. */
  readonly types?: By<SpvOp, (type: SpirvType, next: () => void) => void>;
  readonly storageClasses?: By<StorageClass, AddressSpace>;
  readonly builtIns?: By<BuiltIn, BuiltInReader>;
  /** Called when a decorated id gets its value: an instruction's result, a parameter, a constant or a variable's address. */
  readonly decorations?: By<
    Decoration,
    (translator: Translator, applied: AppliedDecoration, value: Translated) => void
  >;
  /** The modes that a kernel may have. Those in a list are accepted and have no effect. */
  readonly executionModes?: readonly ExecutionMode[] | By<ExecutionMode, ModeHandler>;
  /** Called for each function and kernel, after its parameters and before its body. `id` is that of its `OpFunction`. */
  readonly onFunction?: (func: Func, control: FunctionControl, translator: Translator, id: number) => void;
  /** Gives what a variable outside functions becomes. */
  readonly onGlobal?: (global: Global, id: number) => Global;
  /** Called before any function is translated. `unit.linker.indexOf` keeps what no kernel reaches. */
  readonly onLink?: () => void;
  /** Has each function translated anew for the kernels of each subgroup size, which is then `unit.linker.subgroupSize`. */
  readonly variesWithSubgroupSize?: true;
  /** Changes `unit.linker.output` once all of it is translated. Modules that give the same function share one call. */
  readonly onLinked?: (linker: Linker) => void;
  /** Gives a module to translate in place of this one, which must not declare the extension. */
  readonly replacement?: () => SpirvModule;
}

/**
 * - `executes`: it has a meaning at run time.
 * - `hint`: it is kept in the IR, and using it is optional.
 * - `metadata`: it affects linking, the binary's tables or debug information.
 * - `ir-only`: it is translated, and refused at lowering.
 */
export type ExtensionClass = "executes" | "hint" | "metadata" | "ir-only";

export type Support = "native" | "emulated" | "hint" | "metadata" | "refused";

/** A SPIR-V extension. Its hooks, whether given here or by `activate`, apply only to the modules that declare it. */
export interface Extension extends Hooks {
  /** As `OpExtension` spells it. */
  readonly name: string;
  /** Later names of the same extension. */
  readonly aliases?: readonly string[];
  /** What it does here, in a sentence. */
  readonly summary: string;
  /** The default is `executes`. */
  readonly class?: ExtensionClass;
  /** How an `executes` extension runs on a device. The default is `native`. */
  readonly support?: (target: Target) => "native" | "emulated" | "refused";
  /** Capabilities that later versions of SPIR-V have in their core. Declaring one is as good as declaring the extension. */
  readonly coreCapabilities?: readonly Capability[];
  /**
   * Makes the hooks for one module, before its types are declared. Extensions that share this function share one call.
   * In a list, each function is treated so, which lets one extension build on another.
   */
  readonly activate?: Activate | readonly Activate[];
}

export type Activate = (unit: Unit) => Hooks;

/** A built-in extension states its class, and builds nothing until a module declares it. */
export type BuiltInExtension = Omit<Extension, keyof Hooks> &
  (
    | { readonly class: "executes"; readonly support: NonNullable<Extension["support"]> }
    | { readonly class: Exclude<ExtensionClass, "executes">; readonly support?: never }
  );
