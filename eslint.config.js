import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target/", "results/", ".ci/tools/", "**/dist/", "**/generated/", "**/.venv/", "**/vendor/"]),
  js.configs.recommended,
  tseslint.configs.strict,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["*.js", "tools/**", "bots/**"], languageOptions: { globals: globals.node } },
  { files: ["src/web/page/**"], languageOptions: { globals: globals.browser } },
  // The tests run in Node, and hand functions to the browser.
  { files: ["tests/viewer/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
);
