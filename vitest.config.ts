import { defineConfig } from "vitest/config";

const limits = { testTimeout: 60_000, hookTimeout: 60_000 };
const needOtherPrograms = "**/*.full.test.ts";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...limits,
          name: "node-only",
          include: [
            "{packages,apps,examples}/*/test/**/*.test.ts",
            "{bench/test,tests}/**/*.test.ts",
          ],
          exclude: [needOtherPrograms, "**/node_modules/**"],
        },
      },
      { test: { ...limits, name: "full", include: [needOtherPrograms] } },
    ],
  },
});
