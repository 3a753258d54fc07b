/** Binds the operands of an `OpAsmCallINTEL` to variables, as its constraints say, and translates the text's statements. */
import { Decoration, SpvOp } from "@spv2gen/headers";
import {
  Op,
  Type,
  type Value,
  bitsOf,
  constantBits,
  elementType,
  isFloat,
  isOffsetPointer,
  isPointer,
  lengthOf,
} from "@spv2gen/ir";
import { isOddInteger } from "../../numbers/types.ts";
import type { Word } from "../../term-builder.ts";
import type { Translated, Translator } from "../../translator.ts";
import { elementsOf, fromLeaves } from "../../values.ts";
import type { Hooks } from "../extension.ts";
import { requireLanes } from "../matrices/lanes.ts";
import { runCarry, runOperation, runSelect, runSetPredicate } from "./arithmetic.ts";
import { Assembly, type Place } from "./assembly.ts";
import { runBlockMessage, runDpas } from "./matrices.ts";
import { orderAccesses, runAccess, runFence } from "./memory.ts";
import { type VisaType, visaType } from "./numbers.ts";
import { operationTable } from "./operations.ts";
import type { ByLane } from "./registers.ts";
import { type Statement, linesOf, statementOf } from "./syntax.ts";
import { listOf } from "@spv2gen/stage";

type Runner = (assembly: Assembly, statement: Statement) => void;

function runnerTable(): ReadonlyMap<string, Runner> {
  const runners = new Map(
    Object.entries<Runner>({
      sel: runSelect,
      addc: runCarry,
      subb: runCarry,
      setp: runSetPredicate,
      dpas: runDpas,
      lsc_load: runAccess,
      lsc_store: runAccess,
      lsc_load_block2d: runBlockMessage,
      lsc_store_block2d: runBlockMessage,
      lsc_fence: runFence,
      fence_global: runFence,
      fence_local: runFence,
      fence_sw: orderAccesses,
      barrier: ({ builder }) => void builder.nullary(Op.Barrier, Type.Void),
      lifetime: () => undefined,
    }),
  );
  for (const [name, operation] of operationTable())
    runners.set(name, (assembly, statement) => runOperation(assembly, statement, operation));
  return runners;
}

/** An operand in registers. Each element has a place for every lane, unless the operand is uniform. */
interface Bound {
  readonly place: Place;
  readonly type: Type;
  readonly isUniform: boolean;
}

function heldAs(assembly: Assembly, type: Type): VisaType {
  const element = elementType(type);
  if (isOddInteger(element))
    assembly.refuse("unsupported", `an operand of assembly cannot have ${bitsOf(element)} bits`);
  if (isPointer(element)) return visaType(isOffsetPointer(element) ? Type.I32 : Type.I64, "unsigned");
  if (element === Type.BF16) return visaType(Type.I16, "bfloat");
  return isFloat(element) ? visaType(element, "float") : visaType(element === Type.I1 ? Type.I8 : element, "signed");
}

function bind(assembly: Assembly, number: number, type: Type, isUniform: boolean): Bound {
  const place = assembly.newVariable(heldAs(assembly, type), lengthOf(type) * (isUniform ? 1 : assembly.lanes));
  assembly.scopes[0]!.set(`$${number}`, place);
  return { place, type, isUniform };
}

const offsetsOf = (assembly: Assembly, { place, isUniform }: Bound, element: number): ByLane<number> =>
  assembly.eachLane((lane) => (isUniform ? element : element * assembly.lanes + lane) * place.type.bytes);

function fill(assembly: Assembly, bound: Bound, value: Value): void {
  const { builder } = assembly;
  const { ir } = bound.place.type;
  elementsOf(builder, value).forEach((element, index) => {
    let word = builder.term(element);
    if (isPointer(word.type)) word = word.cast(Op.PtrToInt, Type.I64).resize(ir, false);
    word = word.cast(word.type === Type.I1 ? Op.ZExt : Op.BitCast, ir);
    assembly.writeAt(
      bound.place,
      offsetsOf(assembly, bound, index),
      word,
      bound.isUniform || builder.func.isConstant(element),
    );
  });
}

function resultOf(assembly: Assembly, bound: Bound): Value {
  const type = elementType(bound.type);
  const restored = (word: Word): Word => {
    if (isPointer(type)) return word.resize(Type.I64, false).cast(Op.IntToPtr, type);
    return type === Type.I1 ? word.ne(0) : word.cast(Op.BitCast, type);
  };
  return assembly.builder.vector(
    listOf(
      lengthOf(bound.type),
      (index) => restored(assembly.readAt(bound.place, offsetsOf(assembly, bound, index), bound.place.type.ir)).value,
    ),
  );
}

/** `P` is a bare number, and `i` an immediate with its type. */
function immediateText(assembly: Assembly, constraint: string, value: Value): string {
  const { func } = assembly.builder;
  if (!func.isConstant(value))
    assembly.refuse("invalid", `an operand with the constraint "${constraint}" must be a scalar constant`);
  const { bytes, kind } = heldAs(assembly, func.type(value));
  const bits = constantBits(func, value);
  if (constraint === "P") return String(BigInt.asIntN(8 * bytes, bits));
  const names = kind === "float" ? ["", "hf", "f", "df"] : ["b", kind === "bfloat" ? "bf" : "w", "d", "q"];
  return `0x${bits.toString(16)}:${names[Math.log2(bytes)]}`;
}

/** Gives the outputs, and by their numbers the operands that become text. */
function bindOperands(
  assembly: Assembly,
  constraints: readonly string[],
  inputs: readonly Value[],
): [Bound[], Map<number, string>] {
  const { translator } = assembly;
  const results = translator.type.hasValues ? translator.leavesOf(translator.type) : [];
  const fits = constraints.every((constraint, index) => constraint.startsWith("=") === index < results.length);
  if (!fits || constraints.length !== results.length + inputs.length)
    assembly.refuse("invalid", `the constraints must name ${results.length} outputs and then ${inputs.length} inputs`);
  const outputs: Bound[] = [];
  const immediates = new Map<number, string>();
  constraints.forEach((constraint, number) => {
    const input = inputs[number - results.length];
    const tied = /^\d+$/.test(constraint) ? outputs[Number(constraint)] : undefined;
    if (constraint === "i" || constraint === "P")
      return void immediates.set(number, immediateText(assembly, constraint, input!));
    if (tied === undefined && !/^(?:=&?)?rw(?:\.u)?$/.test(constraint))
      assembly.refuse("unsupported", `the constraint ${JSON.stringify(constraint)} is not supported`);
    const type = input === undefined ? results[number]!.type.ir : translator.func.type(input);
    if (tied && tied.type !== type)
      assembly.refuse("invalid", `operand ${number} and the output that it is tied to differ in type`);
    const bound = bind(assembly, number, type, tied?.isUniform ?? constraint.endsWith(".u"));
    if (input === undefined) return void outputs.push(bound);
    fill(assembly, bound, input);
    if (tied) fill(assembly, tied, input);
  });
  return [outputs, immediates];
}

function runText(assembly: Assembly, text: string): void {
  const { scopes, translator } = assembly;
  const runners = translator.unit.linker.shared(runnerTable);
  let dependsOnLanes = false;
  for (const line of linesOf(text)) {
    assembly.line = line;
    if (line.text === "{") scopes.push(new Map());
    else if (line.text === "}") {
      if (scopes.length === 1) assembly.refuse("invalid", "no scope is open");
      scopes.pop();
    } else if (line.text.startsWith(".decl ")) assembly.declare(line.text);
    else {
      const statement = statementOf(line.text);
      const run = statement && runners.get(statement.name);
      if (statement === undefined || run === undefined)
        assembly.refuse("unsupported", "this vISA instruction is not supported");
      run(assembly, statement);
      dependsOnLanes ||= statement.size > 0;
    }
  }
  assembly.line = undefined;
  if (dependsOnLanes) requireLanes(translator);
}

/** The word offset of an `OpAsmINTEL`'s text, which its constraints follow. */
const textOffset = 5;

function callAssembly(translator: Translator): Translated | void {
  const { spirv } = translator.unit;
  const id = translator.word(0);
  const at = spirv.definitions[id]!;
  if (spirv.opcode(at) !== SpvOp.AsmINTEL) translator.invalid("the id is not an OpAsmINTEL", id);
  const inputs = listOf(translator.count - 1, (index) => translator.plain(index + 1));
  const listed = spirv.string(spirv.afterString(at + textOffset)).split(",");
  // No register of the compiler's can be named, so only memory can be clobbered.
  const clobbersMemory =
    listed.includes("~{memory}") ||
    spirv
      .decorations(id)
      .some(
        ({ decoration, parameters }) =>
          decoration === Decoration.ClobberINTEL && spirv.string(parameters).includes("memory"),
      );
  const assembly = new Assembly(translator, spirv.findDecoration(id, Decoration.SideEffectsINTEL) !== 0);
  const constraints = listed.filter((constraint) => constraint !== "" && !constraint.startsWith("~"));
  const [outputs, immediates] = bindOperands(assembly, constraints, inputs);
  const text = spirv
    .string(at + textOffset)
    .replaceAll("${:uid}", "0")
    .replaceAll(
      /\$(?:(\d+)|\{(\d+)\})/g,
      (_, bare?: string, braced?: string) => immediates.get(Number(bare ?? braced)) ?? `$${bare ?? braced}`,
    );
  if (clobbersMemory) orderAccesses(assembly);
  runText(assembly, text);
  if (clobbersMemory) orderAccesses(assembly);
  return translator.type.hasValues
    ? fromLeaves(translator, translator.type, (_, index) => resultOf(assembly, outputs[index]!))
    : undefined;
}

/** The two declarations may also stand in a function, where they make no code. */
const declare = (translator: Translator): Translated | void =>
  translator.first === translator.at + 3 && translator.type.hasValues ? translator.dispatch(SpvOp.Undef) : undefined;

export const inlineAssemblyHooks = (): Hooks => ({
  variesWithSubgroupSize: true,
  instructions: { [SpvOp.AsmTargetINTEL]: declare, [SpvOp.AsmINTEL]: declare, [SpvOp.AsmCallINTEL]: callAssembly },
});
