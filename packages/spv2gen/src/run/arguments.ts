/** The forms of `--arg`. */
import { addressingModes, filterModes, imageTypes } from "@spv2gen/machine";
import { type Argument, type ChannelType, channelOrders, channelTypes, imageBytes } from "@spv2gen/simulator";
import { checkLimit } from "@spv2gen/stage";
import { UsageError } from "../failure.ts";
import { readInput } from "../files.ts";
import { type ElementType, elementTypes } from "./element-types.ts";

export interface Elements {
  readonly type: ElementType;
  readonly view: DataView;
}

export interface ParsedArgument {
  readonly argument: Argument;
  /** Of a value, a buffer or an image. */
  readonly elements?: Elements;
}

const forms = "u32:7, f32:1,2,3,4, f32[]:1,2,3, f32[64], u8[]@FILE, local:BYTES, null, image2d:... and sampler:...";

export function choose<Choice>(
  what: string,
  text: string,
  choices: readonly Choice[],
  nameOf: (choice: Choice) => string = String,
): Choice {
  const choice = choices.find((candidate) => nameOf(candidate) === text);
  if (choice !== undefined) return choice;
  throw new UsageError(`there is no ${what} "${text}"; use one of ${choices.map(nameOf).join(", ")}`);
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new UsageError(`"${text}" is not a whole number above 0`);
  return Number(text);
}

function zeros(type: ElementType, bytes: number): Elements {
  checkLimit("argumentBytes", bytes);
  return { type, view: new DataView(new ArrayBuffer(bytes)) };
}

const typeNamed = (name: string): ElementType => choose("type", name, elementTypes, (type) => type.name);

/** `TYPE`, `TYPE[]` or `TYPE[COUNT]`, then `:VALUES` or `@FILE`. With a count, what is not given is zero. */
function parseElements(text: string): { readonly elements: Elements; readonly isBuffer: boolean } {
  const [, typeName, count, mark, content = ""] = /^(\w+)(?:\[([^\]]*)\])?(?:([:@])(.+))?$/s.exec(text) ?? [];
  if (typeName === undefined || (!count && mark === undefined)) throw new UsageError(`the forms are ${forms}`);
  const type = typeNamed(typeName);
  const file = mark === "@" ? readInput(content) : undefined;
  const values = mark === ":" ? content.split(",") : [];
  const givenBytes = file?.length ?? values.length * type.bytes;
  if (givenBytes % type.bytes !== 0)
    throw new UsageError(`the file's ${givenBytes} bytes are not whole ${type.name} values`);
  const elements = zeros(type, count ? parseCount(count) * type.bytes : givenBytes);
  if (givenBytes > elements.view.byteLength)
    throw new UsageError(`${givenBytes / type.bytes} values do not fit in ${count}`);
  if (file !== undefined) new Uint8Array(elements.view.buffer).set(file);
  values.forEach((value, index) => type.write(elements.view, index * type.bytes, value.trim()));
  return { elements, isBuffer: count !== undefined };
}

/** What a channel is stored as. */
function storageOf(channelType: ChannelType): ElementType {
  const bits = /int(\d+)$/.exec(channelType)?.[1];
  if (bits === undefined) return typeNamed(channelType === "float" ? "f32" : "f16");
  return typeNamed((channelType.startsWith("s") ? "i" : "u") + bits);
}

/** `image2d:WxH:ORDER:CHANNEL_TYPE`, then `:VALUES` or `@FILE`. */
function parseImage(text: string): ParsedArgument {
  const [, typeName, sizes = "", order = "", channel = "", content] =
    /^(\w+):([^:]+):(\w+):(\w+)([:@].+)?$/s.exec(text) ?? [];
  if (typeName === undefined)
    throw new UsageError("an image is written like image2d:4x4:rgba:float, then :VALUES or @FILE");
  const shape = {
    type: choose("image type", typeName, imageTypes, (type) => type.replace(/_(?=\d)/, "")),
    size: sizes.split("x").map(parseCount),
    order: choose("channel order", order, channelOrders),
    channelType: choose("channel type", channel, channelTypes),
  };
  const storage = storageOf(shape.channelType);
  const bytes = imageBytes(shape);
  const { elements } =
    content === undefined ? { elements: zeros(storage, bytes) } : parseElements(storage.name + content);
  const [given, needed] = [elements.view.byteLength, bytes].map((size) => size / storage.bytes);
  if (given !== needed) throw new UsageError(`the image needs ${needed} ${storage.name} values, not ${given}`);
  return { argument: { kind: "image", ...shape, data: elements.view }, elements };
}

/** `sampler:ADDRESSING:FILTER`, then `:normalized`. */
function parseSampler(text: string): Argument {
  const [, addressing, filter = "", normalized] = /^sampler:(\w+):(\w+)(:normalized)?$/.exec(text) ?? [];
  if (addressing === undefined)
    throw new UsageError("a sampler is written like sampler:clamp_edge:nearest[:normalized]");
  return {
    kind: "sampler",
    addressing: choose("addressing mode", addressing, addressingModes),
    filter: choose("filter", filter, filterModes),
    normalized: normalized !== undefined,
  };
}

function parseForm(text: string): ParsedArgument {
  if (text === "null") return { argument: { kind: "buffer", data: null } };
  if (text.startsWith("local:")) return { argument: { kind: "local", size: parseCount(text.slice("local:".length)) } };
  if (text.startsWith("sampler")) return { argument: parseSampler(text) };
  if (text.startsWith("image")) return parseImage(text);
  const { elements, isBuffer } = parseElements(text);
  return { argument: { kind: isBuffer ? "buffer" : "value", data: elements.view }, elements };
}

export function parseArgument(text: string, option = "--arg"): ParsedArgument {
  try {
    return parseForm(text);
  } catch (error) {
    const longestQuotation = 40;
    const quoted = text.length > longestQuotation ? `${text.slice(0, longestQuotation)}...` : text;
    throw error instanceof UsageError ? new UsageError(`${option} ${quoted}: ${error.message}`) : error;
  }
}

/** A vector of three takes the room of four. `size` is that of the kernel's parameter. */
export function paddedToFit({ argument, elements }: ParsedArgument, size: number | undefined): Argument {
  if (argument.kind !== "value" || elements === undefined) return argument;
  const { type, view } = elements;
  if (view.byteLength !== 3 * type.bytes || size !== 4 * type.bytes) return argument;
  const data = new Uint8Array(size);
  data.set(new Uint8Array(view.buffer));
  return { kind: "value", data };
}
