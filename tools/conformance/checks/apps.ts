import { appsCheck } from "../apps/check.ts";
import { ours } from "../binaries.ts";
import type { Check } from "../check.ts";

const imagesAndMath = "images and the math library";

export const check: Check = appsCheck(ours, { darktable: imagesAndMath, ffmpeg: imagesAndMath, x264: "images" });
