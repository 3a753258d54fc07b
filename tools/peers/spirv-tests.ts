import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A public SPIR-V assembly file, as the folder's `index.tsv` describes it. */
export interface SpirvTest {
  readonly name: string;
  readonly path: string;
  /** What to give `spirv-as --target-env`, such as `spv1.4`. */
  readonly targetEnvironment: string;
  /** The same, as a header's version word. */
  readonly version: number;
  /** Whether `spirv-val` accepts it. */
  readonly valid: boolean;
  readonly extensions: readonly string[];
}

export const spirvTestsFolder: string =
  process.env.SPV2GEN_SPIRV_TESTS ?? fileURLToPath(new URL("../../../shared/spirv-tests", import.meta.url));

/** The files are not part of this repository, so there may be none. */
export function spirvTests(): SpirvTest[] | undefined {
  const index = join(spirvTestsFolder, "index.tsv");
  if (!existsSync(index)) return undefined;
  const rows = readFileSync(index, "utf8").trim().split("\n").slice(1);
  return rows.map((row) => {
    const [name = "", targetEnvironment = "", , valid, , declared = "-"] = row.split("\t");
    const version = 0x10000 | (Number(targetEnvironment.at(-1)) << 8);
    const extensions = declared === "-" ? [] : declared.split(/[ ,]/);
    return { name, path: join(spirvTestsFolder, name), targetEnvironment, version, valid: valid === "y", extensions };
  });
}
