/** Runs a case. Everything here throws on a failure, and needs no peer. */
import assert from "node:assert/strict";
import { inspect } from "node:util";
import { compile } from "@spv2gen/compiler";
import { parseModule, printModule } from "@spv2gen/ir";
import { loadSnapshot, saveSnapshot } from "@spv2gen/ir/snapshot";
import type { Device } from "@spv2gen/machine";
import { assemble, readModule } from "@spv2gen/reader";
import { loadProgram } from "@spv2gen/simulator";
import { CompileError } from "@spv2gen/stage";
import { type Support, describeExtensions, translate } from "@spv2gen/translator";
import { moduleText } from "../../../packages/translator/test/module-text.ts";
import type { CaseArgument, ExtensionCase, Numbers, TextCheck } from "./case.ts";
import { testedDevices } from "./devices.ts";

const commonCapabilities = ["Addresses", "Linkage", "Kernel", "Int8", "Int16", "Int64", "Vector16", "GenericPointer"];
const defaultMinorVersion = 2;

const textOf = ({ source }: ExtensionCase, device: Device): string =>
  typeof source === "string" ? source : source(device);

export const isShaderCase = (subject: ExtensionCase, device: Device): boolean =>
  textOf(subject, device).includes("OpCapability Shader");

export function spirvOf(subject: ExtensionCase, device: Device): Uint8Array {
  const text = textOf(subject, device);
  const minor = Number(/; Version: 1\.(\d)/.exec(text)?.[1] ?? defaultMinorVersion);
  const floats = [16, 64].filter((bits) => new RegExp(`[%_]f${bits}`).test(text)).map((bits) => `Float${bits}`);
  return assemble(moduleText(text, isShaderCase(subject, device) ? [] : [...commonCapabilities, ...floats]), {
    version: 0x10000 | (minor << 8),
  });
}

const supportByDevice = new Map<Device, ReadonlyMap<string, Support>>();

function supportOf(subject: ExtensionCase, device: Device): (Support | undefined)[] {
  if (!supportByDevice.has(device)) {
    const rows = describeExtensions([device]).flatMap(({ name, aliases, support }) =>
      [name, ...aliases].map((each) => [each, support[device.name]!] as const),
    );
    supportByDevice.set(device, new Map(rows));
  }
  const declared = textOf(subject, device).matchAll(/OpExtension "(\w+)"/g);
  return Array.from(declared, ([, name]) => supportByDevice.get(device)!.get(name!));
}

/** The tested devices that a case applies to. */
export function devicesOf(subject: ExtensionCase): Device[] {
  const applies = (device: Device): boolean =>
    subject.refusal !== undefined || !supportOf(subject, device).includes("refused");
  return testedDevices().filter(subject.devices ?? applies);
}

/** The first of those with the hardware, and the first without. */
export function quickDevicesOf(subject: ExtensionCase): Device[] {
  const devices = devicesOf(subject);
  const hasHardware = subject.hardware ?? ((device: Device) => !supportOf(subject, device).includes("emulated"));
  return [true, false].flatMap((wanted) => devices.find((device) => hasHardware(device) === wanted) ?? []);
}

function checkText(form: string, text: string, { has = [], lacks = [] }: TextCheck): void {
  const matches = (pattern: RegExp | string): boolean =>
    typeof pattern === "string" ? text.includes(pattern) : pattern.test(text);
  for (const pattern of has) assert(matches(pattern), `${form} lacks ${String(pattern)}:\n${text}`);
  for (const pattern of lacks) assert(!matches(pattern), `${form} has ${String(pattern)}:\n${text}`);
}

/** What the text shows must also survive parsing and a snapshot. */
function checkIr(form: string, text: string, check: TextCheck): void {
  checkText(form, text, check);
  assert.equal(printModule(loadSnapshot(saveSnapshot(parseModule(text)))), text);
}

function checkArgument(argument: CaseArgument, position: number): void {
  const { expected, accepts } = argument;
  if (expected === undefined) return;
  assert("data" in argument && argument.data, `argument ${position} holds nothing to compare`);
  const { buffer, byteOffset, byteLength } = argument.data;
  assert.equal(byteLength, expected.byteLength, `argument ${position} is not as long as what is expected`);
  const View = expected.constructor as new (buffer: ArrayBufferLike, offset: number, length: number) => Numbers;
  const actual = new View(buffer, byteOffset, expected.length);
  const isWrong = (index: number): boolean =>
    !Object.is(actual[index], expected[index]) && !accepts?.(Number(actual[index]), Number(expected[index]), index);
  const wrong = Array.from(expected.keys()).filter(isWrong);
  const shown = wrong
    .slice(0, 4)
    .map((index) => `[${index}] is ${inspect(actual[index])}, not ${inspect(expected[index])}`);
  assert(wrong.length === 0, `argument ${position}: ${wrong.length} of ${expected.length} differ; ${shown.join("; ")}`);
}

/** Runs a case's launches on a binary, whichever compiler made it. */
export function checkLaunches(subject: ExtensionCase, device: Device, binary: Uint8Array): void {
  if (subject.launch === undefined) return;
  const loaded = loadProgram(binary);
  const given = subject.launch(device);
  if ("draw" in given) {
    loaded.draw(given.draw);
    return given.verify();
  }
  for (const { printed, verify, fault, ...launch } of [given].flat()) {
    if (fault !== undefined) {
      assert.throws(() => loaded.run(launch), fault);
      continue;
    }
    const expects = printed !== undefined || verify !== undefined || launch.arguments.some((each) => each.expected);
    assert(expects, "the launch expects nothing");
    const result = loaded.run(launch);
    launch.arguments.forEach(checkArgument);
    if (printed !== undefined) assert.equal(result.printed, printed);
    verify?.();
  }
}

/** Checks all that a case says of spv2gen. Gives the binary, unless the case is of a refusal. */
export function checkOurs(subject: ExtensionCase, device: Device, optimize = true): Uint8Array | undefined {
  const { translated, ir, asm, refusal, launch } = subject;
  assert(translated ?? ir ?? asm ?? subject.inspect ?? refusal ?? launch, "the case checks nothing");
  const spirv = spirvOf(subject, device);
  const options = { device: device.name, verify: true, optimize, ...subject.options };
  const emitted = (emit: "ir" | "asm"): string => new TextDecoder().decode(compile(spirv, { ...options, emit }).output);
  if (translated) {
    const module = translate({ ...options, target: device }).run(readModule(spirv), options);
    checkIr("the translated IR", printModule(module), translated);
  }
  if (ir && optimize) checkIr("the IR", emitted("ir"), ir);
  if (refusal) {
    assert.throws(
      () => compile(spirv, options),
      (error) => error instanceof CompileError && refusal.test(error.message),
    );
    return undefined;
  }
  if (asm && optimize) checkText("the assembly", emitted("asm"), asm(device));
  const binary = compile(spirv, options).output;
  subject.inspect?.(binary, device);
  checkLaunches(subject, device, binary);
  return binary;
}
