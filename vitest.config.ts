import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const sourceOfPackage = fileURLToPath(new URL("packages/$1/src/index.ts", import.meta.url));
const otherEntry = fileURLToPath(new URL("packages/$1/src/$2.ts", import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^@spv2gen\/([a-z]+)$/, replacement: sourceOfPackage },
      { find: /^@spv2gen\/([a-z]+)\/([a-z]+)$/, replacement: otherEntry },
    ],
  },
  test: {
    include: ["packages/*/test/**/*.test.ts", "tools/test/**/*.test.ts"],
    isolate: false,
    maxWorkers: "100%",
    testTimeout: 60_000,
  },
});
