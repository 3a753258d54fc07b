/**
 * Places every variable of local and private memory.
 *
 * A function may be called from several kernels, so its local variables get one offset that suits them all, and its
 * private frame starts where its caller's ends. Where a program could notice, no object is given the address 0.
 *
 * Cost: for each kernel, the calls and local variables that it reaches.
 */
import {
  AddressSpace,
  type Func,
  HintName,
  type KernelMemory,
  type Module,
  type Value,
  findHint,
  hintsOf,
  unsignedValue,
  wholeFunction,
} from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import { alignUp, checkLimit, extended, refuse } from "@spv2gen/stage";
import { reachedFrom } from "../call-graph.ts";
import type { Survey } from "../survey.ts";

/** For each work-item's recursion and arrays of run-time length, beyond the frames of one pass through its calls. */
export const defaultStackBytes = 8192;

/** Every frame starts on a word. */
export const wordBytes = 4;

export interface FunctionLayout {
  /** By index into `Module.globals`. */
  readonly localOffsets: Int32Array;
  /** By index into `Module.functions`: whether the function takes the address of its frame as a last argument. */
  readonly takesFrame: Uint8Array;
  /** Likewise: whether it or a callee is recursive, and whether its use of private memory has no known bound. */
  readonly mayRecurse: Uint8Array;
  readonly growsStack: Uint8Array;
  readonly allocaOffsets: Map<Value, number>;
  /** A bit for each `AddressSpace` that a generic pointer can point into. */
  genericSpaces: number;
  /** The function's own frame, after which its callees' begin. */
  frameBytes: number;
  frameAlignment: number;
  /** The most that any callee takes, of those whose use has a bound. */
  calleeBytes: number;
  /** If it has arrays of run-time length, the word of the frame that holds their end. */
  topOffset: number | undefined;
  /** If private memory is in the global buffer, what each work-item has of it; otherwise 0. */
  globalFrameBytes: number;
  // These two are 0 but for kernels.
  localBytes: number;
  privateBytes: number;
}

const alignmentFor = (bytes: number, stated: number): number => Math.max(stated, bytes < wordBytes ? 1 : wordBytes);

/** By index into `Module.functions`. */
type Callers = readonly (readonly number[])[];

interface Root {
  readonly func: Func;
  readonly layout: FunctionLayout;
  readonly reached: readonly number[];
}

export function layOut(
  module: Module,
  surveys: readonly Survey[],
  device: Device,
  stackBytes: number,
): FunctionLayout[] {
  const isLibrary = module.functions.every((func) => func.kernel === undefined);
  const shared = {
    localOffsets: new Int32Array(module.globals.length),
    takesFrame: new Uint8Array(surveys.length),
    mayRecurse: new Uint8Array(surveys.length).fill(1),
    growsStack: new Uint8Array(surveys.length),
  };
  const layouts = surveys.map((): FunctionLayout =>
    extended(shared, {
      allocaOffsets: new Map(),
      genericSpaces: isLibrary ? -1 : 0,
      frameBytes: 0,
      frameAlignment: wordBytes,
      calleeBytes: 0,
      topOffset: undefined,
      globalFrameBytes: 0,
      localBytes: 0,
      privateBytes: 0,
    }),
  );
  const roots = module.functions.flatMap((func, index) =>
    func.kernel || isLibrary ? [{ func, layout: layouts[index]!, reached: reachedFrom(index, surveys) }] : [],
  );
  const avoidsZero = (space: AddressSpace): boolean =>
    isLibrary || surveys.some((survey) => survey.observedSpaces & (1 << space));
  placeLocals(module, surveys, roots, avoidsZero(AddressSpace.Local), device);
  const callers = callersOf(surveys);
  const hasArrays = (index: number): boolean => surveys[index]!.arrayAlignment > 0;
  const frameAlignment = placeFrames(module, surveys, callers, layouts, avoidsZero(AddressSpace.Private));
  markCallers(callers, shared.takesFrame, (index) => layouts[index]!.allocaOffsets.size > 0 || hasArrays(index));
  const calleesFirst = orderAcyclic(surveys, callers);
  for (const index of calleesFirst) shared.mayRecurse[index] = 0;
  const recursesWithFrame = (index: number): boolean => (shared.mayRecurse[index]! & shared.takesFrame[index]!) === 1;
  markCallers(callers, shared.growsStack, (index) => hasArrays(index) || recursesWithFrame(index));
  for (const index of calleesFirst) {
    const { frameBytes, calleeBytes } = layouts[index]!;
    for (const caller of shared.growsStack[index] ? [] : callers[index]!)
      layouts[caller]!.calleeBytes = Math.max(layouts[caller]!.calleeBytes, frameBytes + calleeBytes);
  }
  for (const root of roots) {
    const genericSpaces = root.reached.reduce((spaces, index) => spaces | surveys[index]!.genericSpaces, 0);
    for (const index of root.reached) layouts[index]!.genericSpaces |= genericSpaces;
    root.layout.privateBytes = alignUp(deepestFrames(root.reached, surveys, layouts, stackBytes), frameAlignment);
    checkLimit("privateBytes", root.layout.privateBytes, { function: root.func.name });
  }
  movePrivateMemory(roots, layouts, device);
  return layouts;
}

function placeLocals(
  module: Module,
  surveys: readonly Survey[],
  roots: readonly Root[],
  avoidsZero: boolean,
  device: Device,
): void {
  for (const { func, layout } of roots)
    layout.localBytes = Number(findHint(hintsOf(func, wholeFunction), HintName.SharedLocalMemory)?.[1] ?? 0) >>> 0;
  const users = new Map<number, Set<FunctionLayout>>();
  for (const { layout, reached } of roots)
    for (const index of reached)
      for (const variable of surveys[index]!.localVariables)
        users.set(variable, (users.get(variable) ?? new Set<FunctionLayout>()).add(layout));
  // Shared variables first, so that they leave no holes; then by alignment, for the same reason.
  const inOrder = [...users].sort(
    ([a, usersOfA], [b, usersOfB]) =>
      usersOfB.size - usersOfA.size || module.globals[b]!.alignment - module.globals[a]!.alignment,
  );
  for (const [variable, layouts] of inOrder) {
    const { bytes, alignment } = module.globals[variable]!;
    let end = Number(avoidsZero);
    for (const layout of layouts) end = Math.max(end, layout.localBytes);
    const offset = alignUp(end, alignmentFor(bytes, alignment));
    for (const layout of layouts) {
      layout.localOffsets[variable] = offset;
      layout.localBytes = offset + bytes;
    }
  }
  for (const { func, layout } of roots) {
    for (const { kind, alignment } of func.kernel?.arguments ?? [])
      if (kind === "local")
        layout.localBytes = alignUp(Math.max(layout.localBytes, Number(avoidsZero)), Math.max(alignment, 16));
    if (layout.localBytes > device.maxLocalMemoryBytes)
      refuse("limit", `${layout.localBytes} bytes of local memory; ${device.name} has ${device.maxLocalMemoryBytes}`, {
        function: func.name,
      });
  }
}

/** Gives the largest alignment of any frame. */
function placeFrames(
  module: Module,
  surveys: readonly Survey[],
  callers: Callers,
  layouts: readonly FunctionLayout[],
  avoidsZero: boolean,
): number {
  const alignments = layouts.map(() => wordBytes);
  module.functions.forEach((func, index) => {
    const layout = layouts[index]!;
    for (const alloca of surveys[index]!.allocas.toSorted((a, b) => func.immediate(a) - func.immediate(b))) {
      const size = func.arg(alloca, 0);
      if (!func.isConstant(size))
        refuse("unsupported", "a private array whose size is not a constant cannot be compiled yet", {
          function: func.name,
          source: module.sourceLines[func.location(alloca) - 1],
        });
      const bytes = unsignedValue(func, size);
      const offset = alignUp(
        Math.max(layout.frameBytes, Number(avoidsZero)),
        alignmentFor(bytes, func.immediate(alloca)),
      );
      layout.allocaOffsets.set(alloca, offset);
      layout.frameBytes = offset + bytes;
      alignments[index] = Math.max(alignments[index]!, func.immediate(alloca));
    }
    if (surveys[index]!.arrayAlignment === 0) return;
    layout.topOffset = alignUp(layout.frameBytes, wordBytes);
    layout.frameBytes = layout.topOffset + wordBytes;
    alignments[index] = Math.max(alignments[index]!, surveys[index]!.arrayAlignment);
  });
  // A frame is padded only for the calls below it, as padding uses up the stack of a recursion.
  const pending = [...alignments.keys()];
  for (const index of pending)
    for (const caller of callers[index]!) {
      if (alignments[caller]! >= alignments[index]!) continue;
      alignments[caller] = alignments[index]!;
      pending.push(caller);
    }
  layouts.forEach((layout, index) => {
    layout.frameAlignment = alignments[index]!;
    layout.frameBytes = alignUp(layout.frameBytes, layout.frameAlignment);
  });
  return alignments.reduce((most, alignment) => Math.max(most, alignment), wordBytes);
}

function callersOf(surveys: readonly Survey[]): Callers {
  const callers = surveys.map((): number[] => []);
  surveys.forEach((survey, index) => survey.callees.forEach((callee) => callers[callee]!.push(index)));
  return callers;
}

/** Marks the chosen functions, and all that reach them. */
function markCallers(callers: Callers, marks: Uint8Array, isChosen: (index: number) => boolean): void {
  const pending = [...callers.keys()].filter(isChosen);
  for (const index of pending) {
    if (marks[index]) continue;
    marks[index] = 1;
    for (const caller of callers[index]!) pending.push(caller);
  }
}

/** The functions that reach no recursion, each after its callees. */
function orderAcyclic(surveys: readonly Survey[], callers: Callers): number[] {
  const waiting = surveys.map(({ callees }) => callees.size);
  const order = [...waiting.keys()].filter((index) => waiting[index] === 0);
  for (const index of order) for (const caller of callers[index]!) if (--waiting[caller]! === 0) order.push(caller);
  return order;
}

function deepestFrames(
  reached: readonly number[],
  surveys: readonly Survey[],
  layouts: readonly FunctionLayout[],
  stackBytes: number,
): number {
  const depths = new Map<number, number>();
  let stack = 0;
  for (const index of reached) {
    const { frameBytes, takesFrame } = layouts[index]!;
    if (surveys[index]!.arrayAlignment > 0) stack = stackBytes;
    let deepest = 0;
    for (const callee of surveys[index]!.callees) {
      if (!depths.has(callee) && takesFrame[callee]) stack = stackBytes;
      deepest = Math.max(deepest, depths.get(callee) ?? 0);
    }
    depths.set(index, frameBytes + deepest);
  }
  return depths.get(reached.at(-1)!)! + stack;
}

/** The most lanes whose frames fit half of a thread's scratch, the rest being for spills; 0 if too few do. */
function lanesInScratch(privateBytes: number, device: Device): number {
  return Math.max(0, ...device.simdWidths.filter((lanes) => lanes * privateBytes <= device.maxScratchBytes / 2));
}

/** Moves frames too large for scratch to the global buffer, with those of all kernels that share functions with them. */
function movePrivateMemory(roots: readonly Root[], layouts: readonly FunctionLayout[], device: Device): void {
  const needsBuffer = ({ func, layout }: Root): boolean =>
    lanesInScratch(layout.privateBytes, device) < (func.kernel?.requiredSubgroupSize ?? 1);
  const largestFirst = roots.filter(needsBuffer).sort((a, b) => b.layout.privateBytes - a.layout.privateBytes);
  if (largestFirst.length === 0) return;
  const reachers = layouts.map((): Root[] => []);
  for (const root of roots) for (const index of root.reached) reachers[index]!.push(root);
  for (const first of largestFirst) {
    if (first.layout.globalFrameBytes > 0) continue;
    const group = new Set([first]);
    for (const { reached } of group)
      for (const index of reached) for (const root of reachers[index]!.splice(0)) group.add(root);
    const bytes = [...group].reduce((most, { layout }) => Math.max(most, layout.privateBytes), 0);
    for (const { layout, reached } of group) {
      layout.privateBytes = bytes;
      for (const index of reached) layouts[index]!.globalFrameBytes = bytes;
    }
  }
}

export function kernelMemory(
  { localBytes, privateBytes, globalFrameBytes }: FunctionLayout,
  device: Device,
  stackBytes: number,
): KernelMemory {
  const inBuffer = globalFrameBytes > 0;
  return {
    localBytes,
    privateBytesPerLane: privateBytes,
    privateMemory: inBuffer ? "global" : "scratch",
    widestSimd: lanesInScratch(inBuffer ? 0 : privateBytes, device),
    ...(stackBytes > defaultStackBytes && { enlargedStackBytes: stackBytes }),
  };
}
