import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { writeZebin } from "@spv2gen/binary";
import { readZebin } from "@spv2gen/binary/read";
import { type Kernel, deviceOfIpVersion } from "@spv2gen/machine";
import { inTemporaryFolder, runPeer } from "../peers/tools.ts";

const assumedRegisterBytes = 32;

function validate(binary: Uint8Array): Promise<string | undefined> {
  return inTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "module.bin"), binary);
    const { ok, stdout } = await runPeer("ocloc", ["validate", "-file", "module.bin"], folder);
    return ok ? undefined : `ocloc validate: ${stdout}`;
  });
}

/**
 * What `ocloc validate` finds wrong with a binary. It takes every device's registers for 32 bytes, so it refuses the
 * local ids that the driver requires of a SIMD16 kernel on 64-byte registers, in IGC's binaries too. After that one
 * complaint, it is given a copy whose local ids have the size that it expects.
 */
export async function problemOfValidating(binary: Uint8Array): Promise<string | undefined> {
  const problem = await validate(binary);
  if (!problem?.includes("Invalid size for argument of type local_id")) return problem;
  const program = readZebin(binary);
  const shrink = deviceOfIpVersion(program.ipVersion).registerBytes / assumedRegisterBytes;
  const resized = (kernel: Kernel): Kernel =>
    kernel.simdWidth === 16 ? { ...kernel, localIdBytes: (kernel.localIdBytes ?? 0) / shrink } : kernel;
  return validate(writeZebin({ ...program, kernels: program.kernels.map(resized) }));
}
