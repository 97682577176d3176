import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

const forbidImports = (files, group, message) => ({
  files,
  ignores: ["**/*.test.*"],
  rules: { "no-restricted-imports": ["error", { patterns: [{ group, message }] }] },
});

export default defineConfig(
  { ignores: ["generated"] },
  js.configs.recommended,
  { files: ["**/*.js"], rules: { "no-undef": "off" } },
  {
    files: ["**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked, hooks.configs.flat.recommended],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "react-hooks/exhaustive-deps": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector:
            ":matches(Identifier, JSXIdentifier)[name=/^(dangerouslySetInnerHTML|(inn|out)erHTML|insertAdjacentHTML)$/]",
          message: "Names and labels come from users' files, and must stay text.",
        },
      ],
    },
  },
  forbidImports(["src/{api,lib,ui,graph}/**"], ["@/features/*", "@/app/*"], "Shared code knows no feature."),
  forbidImports(["src/features/**"], ["@/features/*", "@/app/*", "../*"], "Only the app puts features together."),
);
