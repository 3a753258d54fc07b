import type { Func } from "../func.ts";
import { hintsOf, wholeFunction } from "../hints.ts";
import type { Global, Module } from "../module.ts";
import { AddressSpace, pointerType, typeName } from "../types.ts";
import { BodyPrinter } from "./print-body.ts";
import { PrintContext } from "./print-context.ts";
import { quote, quoteBytes } from "./syntax.ts";

const pointerBytes = 8;

/** The module as LLVM IR, which `parseModule` reads back. */
export function printModule(module: Module): string {
  const context = new PrintContext(module);
  const sections = [
    module.globals.map((global) => globalLine(global, context)),
    ...module.functions.map((func) => functionLines(func, context)),
    [...context.declarations.values()],
    context.nodeLines(),
  ];
  return sections.flatMap((lines) => (lines.length === 0 ? [] : `${lines.join("\n")}\n`)).join("\n");
}

/** The lines of one function, without the metadata that they refer to. */
export const printFunction = (func: Func, module: Module): string[] => functionLines(func, new PrintContext(module));

function functionLines(func: Func, context: PrintContext): string[] {
  const printer = new BodyPrinter(func, context);
  const signature = [
    ...(func.linkage === "internal" ? ["internal"] : []),
    ...(func.kernel === undefined ? [] : ["spir_kernel"]),
    typeName(func.returnType),
    `${context.symbol(func)}(${func.parameters.map((parameter) => printer.typed(parameter)).join(", ")})`,
    ...{ default: [], always: ["alwaysinline"], never: ["noinline"] }[func.inlining],
    ...Array.from(func.attributes, ([key, value]) => `${quote(key)}=${quote(value)}`),
  ];
  const attachments = [...context.nameAttachment(func), ...context.hintsAttachment(hintsOf(func, wholeFunction))];
  const parameterHints = func.parameters.map((parameter) => hintsOf(func, parameter));
  if (parameterHints.some((hints) => hints.length > 0))
    attachments.push(`!parameter.hints ${context.node(parameterHints)}`);
  if (func.blocks.length === 0) return [["declare", ...attachments, ...signature].join(" ")];
  if (func.kernel !== undefined) attachments.push(`!kernel ${context.node(func.kernel)}`);
  const lines = [["define", ...signature, ...attachments, "{"].join(" ")];
  printer.writeBlocks(lines);
  lines.push("}");
  return lines;
}

function globalLine(global: Global, context: PrintContext): string {
  const linkage = { internal: "internal ", export: "", import: "external " }[global.linkage];
  const head = `${context.symbol(global)} = ${linkage}addrspace(${global.space}) ${global.readOnly ? "constant" : "global"}`;
  const placement = [...(global.hostOnly ? ['section "host"'] : []), `align ${global.alignment}`];
  const attachments = [...context.nameAttachment(global), ...context.hintsAttachment(global.hints)];
  if (global.hostName !== undefined) attachments.push(`!host.name ${context.node([global.hostName])}`);
  return [`${head} ${contents(global, context)}`, ...placement, ...attachments].join(", ");
}

/** A byte array, or a packed structure of byte arrays and addresses. */
function contents({ bytes, initializer, pointers, linkage, space }: Global, context: PrintContext): string {
  const array = (length: number): string => `[${length} x i8]`;
  if (linkage === "import") return array(bytes);
  if (initializer === undefined && pointers.length === 0)
    return `${array(bytes)} ${space === AddressSpace.Local ? "undef" : "zeroinitializer"}`;
  const data = initializer ?? new Uint8Array(bytes);
  const slice = (start: number, end: number): string =>
    `${array(end - start)} c${quoteBytes(data.subarray(start, end))}`;
  if (pointers.length === 0) return slice(0, bytes);
  const types: string[] = [];
  const members: string[] = [];
  let end = 0;
  const fillTo = (offset: number): void => {
    if (offset === end) return;
    types.push(array(offset - end));
    members.push(slice(end, offset));
  };
  for (const { offset, target, addend } of pointers.toSorted((a, b) => a.offset - b.offset)) {
    fillTo(offset);
    const pointee = context.module.globals[target]!;
    const type = typeName(pointerType(pointee.space));
    const address = `${type} ${context.symbol(pointee)}`;
    types.push(type);
    members.push(addend === 0 ? address : `${type} getelementptr (i8, ${address}, i64 ${addend})`);
    end = offset + pointerBytes;
  }
  fillTo(bytes);
  return `<{ ${types.join(", ")} }> <{ ${members.join(", ")} }>`;
}
