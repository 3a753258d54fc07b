import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { writeZebin } from "@spv2gen/binary";
import { readZebin } from "@spv2gen/binary/read";
import { type Kernel, deviceOfIpVersion } from "@spv2gen/machine";
import { inTemporaryFolder, runPeer } from "../peers/tools.ts";

const assumedRegisterBytes = 32;

export function problemOfValidating(binary: Uint8Array): Promise<string | undefined> {
  return inTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "module.bin"), binary);
    const { ok, stdout } = await runPeer("ocloc", ["validate", "-file", "module.bin"], folder);
    return ok ? undefined : `ocloc validate: ${stdout}`;
  });
}

/**
 * The same for a binary of IGC's. `ocloc validate` takes every device's registers for 32 bytes, so it refuses the local ids
 * of IGC's SIMD16 kernels on 64-byte registers. After that one complaint, it gets a copy with the size that it expects.
 */
export async function problemOfValidatingIgcs(binary: Uint8Array): Promise<string | undefined> {
  const problem = await problemOfValidating(binary);
  if (!problem?.includes("Invalid size for argument of type local_id")) return problem;
  const program = readZebin(binary);
  const shrink = deviceOfIpVersion(program.ipVersion).registerBytes / assumedRegisterBytes;
  const resized = (kernel: Kernel): Kernel =>
    kernel.simdWidth === 16 ? { ...kernel, localIdBytes: (kernel.localIdBytes ?? 0) / shrink } : kernel;
  return problemOfValidating(writeZebin({ ...program, kernels: program.kernels.map(resized) }));
}
