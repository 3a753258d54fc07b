/** Where the inputs of a stage before the rasteriser arrive. Registers are counted as if nothing were pushed. */
import type { Device } from "./device.ts";
import type { ShaderState } from "./shader.ts";

export interface UrbPayload {
  /** A register of handles for each input vertex, or a dword if the lanes share them, from here to `dispatchStart`. */
  readonly inputHandles: number;
  /** What is read from the URB starts here too. */
  readonly dispatchStart: number;
  readonly end: number;
}

const dwordBytes = 4;
const mostInputVertices = 32;
const singlePatchRegisters = 5;
const domainRegisters = 5;

export function urbPayloadOf(device: Device, { vertex, hull, domain, geometry }: Partial<ShaderState>): UrbPayload {
  const payload = (inputHandles: number, handles: number, data: number): UrbPayload => ({
    inputHandles,
    dispatchStart: inputHandles + handles,
    end: inputHandles + handles + data,
  });
  if (hull?.mode === "single-patch") return payload(1, singlePatchRegisters - 1, 0);
  if (hull) return payload(hull.includesPrimitiveId ? 3 : 2, hull.inputVertices || mostInputVertices, 0);
  if (domain) return payload(domainRegisters, 0, Math.ceil((domain.readBytes ?? 0) / device.registerBytes));
  if (geometry) {
    const { includesPrimitiveId, includesHandles, inputVertices, invocations, readBytes = 0 } = geometry;
    const handles = invocations > 1 ? 1 : inputVertices;
    const data = (inputVertices * readBytes) / dwordBytes;
    return payload(includesPrimitiveId ? 3 : 2, includesHandles ? handles : 0, data);
  }
  return payload(
    2,
    0,
    vertex?.elements.flatMap(({ components }) => components).filter((each) => each !== "none").length ?? 0,
  );
}
