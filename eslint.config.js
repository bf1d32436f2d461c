import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".tools/", "**/testdata/"] },
  { files: ["static/**/*.js", "apps/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["bench/peers/*.js"], languageOptions: { globals: globals.node } },
  {
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
