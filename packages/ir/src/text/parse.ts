import { CompileError, checkLimit, decodeText } from "@spv2gen/stage";
import { Func, type Value } from "../func.ts";
import { addHints, wholeFunction } from "../hints.ts";
import type { Global, GlobalPointer, KernelInfo, Linkage, Module } from "../module.ts";
import { AddressSpace } from "../types.ts";
import { foreignProblems } from "../verify/foreign.ts";
import { isUndefined } from "./literals.ts";
import { BodyParser } from "./parse-body.ts";
import { ParseContext, parseValueAttributes } from "./parse-context.ts";
import { parseInitializer } from "./parse-globals.ts";
import { parseAddressSpace, parseType, startsType } from "./parse-types.ts";
import { Scope } from "./parse-values.ts";
import type { Scanner } from "./scanner.ts";
import { isReservedName } from "./syntax.ts";
import { kernelOfParameters } from "../kernel-info.ts";

const plainWords = new Set(
  `dso_local dso_preemptable default hidden protected unnamed_addr local_unnamed_addr spir_func fastcc ccc
   linkonce_odr weak_odr common`.split(/\s+/),
);
const mostProblems = 10;

/** Parses and verifies IR text. */
export function parseModule(source: string | Uint8Array): Module {
  checkLimit("irTextBytes", source.length);
  return new ModuleParser(decodeText(source)).parse();
}

/** Anything may be used before its definition, so a first pass finds where each thing is. */
class ModuleParser {
  readonly #context: ParseContext;
  readonly #scanner: Scanner;
  readonly #globalStarts: number[] = [];
  readonly #functionStarts: number[] = [];
  readonly #offsets = new Map<Func | Global, ReadonlyMap<Value, number>>();
  #initializerBytes = 0;

  constructor(text: string) {
    this.#context = new ParseContext(text);
    this.#scanner = this.#context.scanner;
  }

  parse(): Module {
    const scanner = this.#scanner;
    const { module } = this.#context;
    while (scanner.token !== "") this.#survey();
    for (const start of this.#globalStarts) module.globals.push(this.#global(start));
    for (const start of this.#functionStarts) module.functions.push(this.#function(start));
    const problems = foreignProblems(module).slice(0, mostProblems);
    if (problems.length === 0) return module;
    throw new CompileError(
      problems.map(({ message, owner, value }) => {
        const isFunction = owner instanceof Func;
        const start = isFunction
          ? this.#functionStarts[module.functions.indexOf(owner)]
          : this.#globalStarts[module.globals.indexOf(owner)];
        const position = scanner.position(this.#offsets.get(owner)?.get(value) ?? start);
        return { code: "invalid", message, position: isFunction ? { ...position, function: owner.name } : position };
      }),
    );
  }

  /** Notes one top-level entity, and skips it. */
  #survey(): void {
    const scanner = this.#scanner;
    const { token, start } = scanner;
    if (token === "define" || token === "declare") {
      while (!scanner.token.startsWith("@")) scanner.next();
      const name = scanner.name("@");
      if (!isReservedName(name)) this.#declare(name, "function", this.#functionStarts, start);
      else if (token === "define") scanner.fail(`the name @${name} is reserved`, start);
      scanner.skipGroup("(", ")");
      if (token === "declare") return this.#skipLine();
      while (scanner.token !== "{") if (scanner.next() === "!") scanner.skipGroup("{", "}");
      return scanner.skipGroup("{", "}");
    }
    if (token.startsWith("@")) this.#declare(scanner.name("@"), "global", this.#globalStarts, start);
    else if (token.startsWith("%")) {
      const name = scanner.name("%");
      scanner.expect("=");
      scanner.expect("type");
      this.#context.layouts.define(name);
    } else if (token.startsWith("!") || scanner.accept("attributes")) {
      const reference = scanner.next();
      scanner.expect("=");
      this.#context.definitions.set(reference, scanner.start);
    } else if (token === "target" || token === "source_filename") scanner.next();
    else scanner.expected("a function, a global, a type, attributes or metadata");
    this.#skipLine();
  }

  /** An open bracket carries an entity on to the next line. */
  #skipLine(): void {
    const scanner = this.#scanner;
    for (let depth = 0; scanner.token !== "" && (depth > 0 || !scanner.startsLine);) {
      const token = scanner.next();
      depth += "([{<".includes(token) ? 1 : ")]}>".includes(token) ? -1 : 0;
    }
  }

  #declare(name: string, kind: "function" | "global", starts: number[], start: number): void {
    if (this.#context.symbols.has(name)) this.#scanner.fail(`@${name} is defined twice`, start);
    this.#context.symbols.set(name, { kind, index: starts.push(start) - 1 });
  }

  #linkage(): Linkage {
    const scanner = this.#scanner;
    const isInternal = scanner.accept("internal") || scanner.accept("private");
    const linkage = isInternal ? "internal" : scanner.accept("external") ? "import" : "export";
    scanner.skipAny(plainWords);
    return linkage;
  }

  #global(start: number): Global {
    const scanner = this.#scanner;
    const context = this.#context;
    scanner.seek(start);
    let name = scanner.name("@");
    scanner.expect("=");
    const linkage = this.#linkage();
    const space: AddressSpace = parseAddressSpace(scanner);
    const readOnly = scanner.accept("constant");
    if (!readOnly) scanner.expect("global");
    const layout = context.layouts.parse();
    const pointers: GlobalPointer[] = [];
    let initializer: Uint8Array | undefined;
    const isBlank = isUndefined(scanner.token) || (scanner.token === "zeroinitializer" && space !== AddressSpace.Local);
    if (linkage !== "import" && isBlank) scanner.next();
    else if (linkage !== "import") {
      scanner.limit("irInitializerBytes", (this.#initializerBytes += layout.bytes));
      parseInitializer(context, layout, (initializer = new Uint8Array(layout.bytes)), pointers);
    }
    let { alignment } = layout;
    const extras: { -readonly [Key in keyof Global]?: Global[Key] } = {};
    while (scanner.accept(",")) {
      if (scanner.accept("align")) alignment = scanner.count();
      else if (scanner.accept("section")) extras.hostOnly = scanner.string() === "host";
      else {
        const key = scanner.name("!");
        if (key === "name") name = context.strings().join("");
        else if (key === "host.name") extras.hostName = context.strings().join("");
        else if (key === "hints") extras.hints = context.hints();
        else context.skipMetadata();
      }
    }
    if (!scanner.startsLine && scanner.token !== "") scanner.expected("the end of the line");
    return { name, space, bytes: layout.bytes, alignment, linkage, readOnly, initializer, pointers, ...extras };
  }

  #function(start: number): Func {
    const scanner = this.#scanner;
    scanner.seek(start);
    const isDefinition = scanner.next() === "define";
    const func = new Func("");
    const scope = new Scope(this.#context, func);
    const declaredName = this.#attachments(func);
    const isInternal = this.#linkage() === "internal";
    func.linkage = !isDefinition ? "import" : isInternal ? "internal" : "export";
    const isKernel = scanner.accept("spir_kernel");
    parseValueAttributes(scanner);
    func.returnType = parseType(scanner);
    func.name = scanner.name("@");
    scanner.expect("(");
    const names = scanner.list(")", () => {
      if (scanner.token === "...") scanner.unsupported("a variadic function");
      const parameter = func.addParameter(parseType(scanner));
      parseValueAttributes(scanner);
      const nameStart = scanner.start;
      const name = scanner.token.startsWith("%") ? scanner.name("%") : undefined;
      scope.defineValue(name, parameter, nameStart);
      return name ?? "";
    });
    while (isDefinition ? !/^[{!]/.test(scanner.token) : !scanner.startsLine && scanner.token !== "")
      this.#attribute(func);
    func.name = (isDefinition ? this.#attachments(func) : declaredName) ?? func.name;
    if (!isDefinition) return func;
    if (isKernel) func.kernel ??= kernelOfParameters(func, names);
    const body = new BodyParser(this.#context, func, scope);
    body.parse();
    this.#offsets.set(func, body.offsets);
    return func;
  }

  #attribute(func: Func): void {
    const scanner = this.#scanner;
    if (scanner.token.startsWith("#"))
      this.#context.follow(() => {
        for (scanner.expect("{"); scanner.token !== "}";) this.#attribute(func);
      });
    else if (scanner.token.startsWith('"'))
      func.attributes.set(scanner.string(), scanner.accept("=") ? scanner.string() : "");
    else if (scanner.accept("alwaysinline")) func.inlining = "always";
    else if (scanner.accept("noinline")) func.inlining = "never";
    else if (!/^[a-z_]+$/.test(scanner.token) || startsType(scanner.token)) scanner.expected("an attribute or a body");
    else if (scanner.next() && scanner.token === "(") scanner.skipGroup("(", ")");
  }

  /** Gives the function's real name, if they hold one. */
  #attachments(func: Func): string | undefined {
    const scanner = this.#scanner;
    const context = this.#context;
    let name: string | undefined;
    while (scanner.token.startsWith("!")) {
      const key = scanner.name("!");
      if (key === "name") name = context.strings().join("");
      else if (key === "kernel") func.kernel = context.metadata() as KernelInfo;
      else if (key === "hints") addHints(func, wholeFunction, context.hints());
      else if (key === "parameter.hints")
        context
          .parameterHints(func.parameters.length)
          .forEach((hints, index) => addHints(func, func.parameters[index]!, hints));
      else context.skipMetadata();
    }
    return name;
  }
}
