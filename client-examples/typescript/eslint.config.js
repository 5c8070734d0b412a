// For all the project's TypeScript and JavaScript. `./dev lint` runs it from the project's root.
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...typescript.configs.strict,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.node } },
    rules: { eqeqeq: "error", "max-len": ["error", { code: 100 }], "prefer-const": "error" },
  },
];
