/** What Gen9's IGC sends and stores in each motion kernel, so that tests need no peer. The `extensions` check runs IGC against it. */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { recordMedia } from "@spv2gen/simulator";
import type { CaseLaunch } from "../extensions/case.ts";
import { motionKernels } from "./motion-kernels.ts";
import { messageLines } from "./transcript.ts";

/** Enough for every search window, and for every entry of a table of costs. */
const seeds = 10;

const digests: Readonly<Record<string, string>> = {
  defaults: "4725d89f3108b0ff",
  "byte costs": "96c4f55980c8878e",
  "configured searches": "ac9499924874afaa",
  "constant windows": "633971599fdce549",
  "one stream": "ecd13ad6fc9adf38",
  "two streams": "18c8a8b605ca9877",
  refinements: "66589f50e6ec2eb5",
  checks: "ce434d6cada97f9c",
  "payloads as values": "ed507b2c6aa95a90",
};

/** The last of the launches checks them all. */
export function recordedLaunches(name: string): CaseLaunch[] {
  const hash = createHash("sha256");
  return Array.from({ length: seeds }, (_, seed) => {
    const { results, ...launch } = motionKernels[name]!.launch(seed);
    const { messages, media } = recordMedia(seed);
    const verify = (): void => {
      hash.update(messageLines(messages).join("\n")).update(results());
      if (seed === seeds - 1)
        assert.equal(hash.digest("hex").slice(0, 16), digests[name], "the `media` check shows what differs");
    };
    return { ...launch, media, verify };
  });
}
