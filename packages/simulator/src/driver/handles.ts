import { bindlessImageLayout } from "@spv2gen/stage";

/** Far from the table of samplers, which shares the bindless heap on Gen9. */
const firstOffset = 0x100000;

/** The handle of an entry of `Launch.bindless`. */
export const bindlessHandleOf = (index: number): number => firstOffset + index * bindlessImageLayout.bytes;

/** That of an image argument, for a kernel that takes it by handle. */
export const argumentHandleOf = (index: number): number => bindlessHandleOf(-1 - index);
