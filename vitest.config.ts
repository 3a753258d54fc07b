import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const sourceOfPackage = fileURLToPath(new URL("packages/$1/src/index.ts", import.meta.url));
const irEntry = fileURLToPath(new URL("packages/ir/src/$1.ts", import.meta.url));
const zebinReader = fileURLToPath(new URL("packages/binary/src/read.ts", import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^@spv2gen\/([a-z]+)$/, replacement: sourceOfPackage },
      { find: /^@spv2gen\/ir\/([a-z]+)$/, replacement: irEntry },
      { find: "@spv2gen/binary/read", replacement: zebinReader },
    ],
  },
  test: {
    include: ["packages/*/test/**/*.test.ts", "tools/test/**/*.test.ts"],
    isolate: false,
    testTimeout: 60_000,
  },
});
