// Paths are from the top of the repository, where check.sh runs it.

import js from "@eslint/js";
import globals from "globals";

const writesMarkup = "/^(innerHTML|outerHTML|insertAdjacentHTML|setHTMLUnsafe|srcdoc|write|writeln)$/";

export default [
    js.configs.recommended,
    {
        rules: {
            curly: "error",
            eqeqeq: "error",
            "no-eval": "error",
            "no-implied-eval": "error",
            "no-new-func": "error",
            "no-var": "error",
            "prefer-const": "error",
        },
    },
    {
        files: ["broker-sim/console/web/**"],
        languageOptions: { globals: { ...globals.browser, Chart: "readonly" } },
        rules: {
            "no-restricted-syntax": [
                "error",
                {
                    selector: `MemberExpression[property.name=${writesMarkup}]`,
                    message: "Users' text must stay text: make elements with dom.js.",
                },
            ],
        },
    },
    { files: ["tests/console/**"], languageOptions: { globals: globals.node } },
];
