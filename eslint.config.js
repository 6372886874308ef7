import js from "@eslint/js";

export default [
  { ignores: ["**/wasm_exec.js", "bin/", "dist/", "internal/wasm/jsmodule/prebuilt/", ".*/"] },
  js.configs.recommended,
  {
    rules: {
      // tsc reports unknown names, and knows the WebGPU globals and those in our .d.ts files.
      "no-undef": "off",
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
      // Labels, shader text and program output must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Build nodes and set textContent instead.",
        })),
      ],
    },
  },
];
