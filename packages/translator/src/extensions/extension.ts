import type { BuiltIn, ExecutionMode, FunctionControl } from "@spv2gen/headers";
import type { Func, Type, Value } from "@spv2gen/ir";
import type { Handlers, Translator } from "../translator.ts";

/** Gives the components of a built-in integer, or of a vector of them. */
export interface BuiltInReader {
  readonly components: number;
  /** `type` is the integer type that the module wants; a result of another width is truncated or extended with zeros. */
  readonly read: (translator: Translator, component: number, type: Type) => Value;
}

/** What a SPIR-V extension adds to the translator. It takes effect in the modules that declare it. */
export interface Extension {
  /** As `OpExtension` spells it. */
  readonly name: string;
  /** What it does here, in a sentence. */
  readonly summary: string;
  /** Set if the translator does less with it than the extension asks. */
  readonly isPartial?: boolean;
  /** These take the place of the core's handlers. None may add a block: call a helper function for a loop. */
  readonly instructions?: Handlers;
  /** By the name that `OpExtInstImport` gives. Operand 0 is the first after the instruction's number. */
  readonly instructionSets?: Readonly<Record<string, Handlers<number>>>;
  readonly builtIns?: Readonly<Partial<Record<BuiltIn, BuiltInReader>>>;
  /** The execution modes that a kernel may have. */
  readonly executionModes?: readonly ExecutionMode[];
  /** Called for each function but the kernels, before its body is translated. */
  readonly onFunction?: (func: Func, control: FunctionControl) => void;
}
