import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  {
    ignores: [
      "target",
      "test-results",
      "**/dist",
      "web-demo/public/lobbyd.*",
      "examples/*/public/lobbyd.js",
    ],
  },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["web-demo/**/*.js", "examples/*/public/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "What players write must stay text: build elements with dom.js.",
        },
      ],
    },
  },
  {
    files: ["{tests,examples,bench,clients/generate}/**/*.js"],
    ignores: ["examples/*/public/*.js"],
    languageOptions: { globals: globals.node },
  },
];
