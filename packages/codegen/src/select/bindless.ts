import type { Value } from "@spv2gen/ir";
import { bindlessSurface } from "@spv2gen/machine";
import { InternalError } from "@spv2gen/stage";
import type { Ref } from "../virtual/ref.ts";
import type { Selector } from "./selector.ts";

/** The loose sources that a message needs for a lowered handle: none for a constant, else its uniform offset. */
export function handleSources(selector: Selector, handle: Value): Ref[] {
  const { func } = selector;
  if (func.isConstant(handle)) return [];
  const offset = selector.ref(func.arg(handle, 0));
  if (!selector.isUniform(offset)) throw new InternalError(`a bindless handle of ${func.name} differs between lanes`);
  return [selector.inRegister(offset)];
}

/** What a descriptor names an image or a buffer by. */
export const surfaceOf = ({ func }: Selector, handle: Value): number =>
  func.isConstant(handle) ? func.immediate(handle) : bindlessSurface;
