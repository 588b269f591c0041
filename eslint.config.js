import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "test-results"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["web-demo/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "What players write must stay text: build elements with views/dom.js.",
        },
      ],
    },
  },
  { files: ["{tests,examples,bench}/**/*.js"], languageOptions: { globals: globals.node } },
];
