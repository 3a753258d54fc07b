export { isZebin } from "./format.ts";
export { writeZebin, zebinStage } from "./write.ts";
