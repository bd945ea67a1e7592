// scripts/test installs these into .tools/, so they are found from there.
import { createRequire } from "node:module";

const tool = createRequire(new URL("../.tools/eslint/", import.meta.url));

export default [
  tool("@eslint/js").configs.recommended,
  {
    languageOptions: { globals: tool("globals").browser },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      // Users' text must never become markup.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
];
