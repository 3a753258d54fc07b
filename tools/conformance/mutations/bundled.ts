/** The formats and all the product code behind them, bundled as the command is. */
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundleModule } from "../../bundle/bundle.ts";
import { inTemporaryFolder } from "../../peers/tools.ts";
import type * as Formats from "./formats.ts";

export function bundledFormats(): Promise<typeof Formats> {
  return inTemporaryFolder(async (folder) => {
    const file = join(folder, "formats.cjs");
    await bundleModule(fileURLToPath(new URL("formats.ts", import.meta.url)), file);
    return createRequire(import.meta.url)(file) as typeof Formats;
  });
}
