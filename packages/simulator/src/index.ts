export type { Dispatch } from "./driver/dispatch.ts";
export { type ChannelOrder, type ChannelType, channelOrders, channelTypes } from "./images/formats.ts";
export { imageBytes, imageRank } from "./images/surface.ts";
export type { Argument, Image, Launch, RunResult, Statistics, TraceStep } from "./launch.ts";
export { type LoadedProgram, loadProgram } from "./loaded-program.ts";
export type * from "./shaders/requests.ts";
export { topologies } from "./shaders/assembly.ts";
export { newTarget } from "./shaders/target.ts";
