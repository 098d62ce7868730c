// The one HTML document of a board, served or saved. Its script and style are built apart from the program.
import { createHash } from "node:crypto"
import { createRequire } from "node:module"
import type { Control, Frozen } from "./model.ts"

/** How a file that AWR may replace begins. */
export const opening = "<!doctype html><!-- awr board -->"

const allowed = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`

/** Without `<`, no text can end the element or open a comment in it. */
const embedded = (id: string, value: object | undefined) =>
  value ? `<script type="application/json" id="${id}">${JSON.stringify(value).replaceAll("<", "\\u003c")}</script>` : ""

const icon =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath fill='%234f5bd5' d='M1 2h4v12H1zM6 2h4v8H6zM11 2h4v5h-4z'/%3E%3C/svg%3E"

export const documentOf = ({ frozen, control }: { readonly frozen?: Frozen; readonly control?: Control }) => {
  const { script, style }: { script: string; style: string } = createRequire(import.meta.url)("#board-page")
  const policy = [
    "default-src 'none'",
    `script-src ${allowed(script)}`,
    `style-src ${allowed(style)}`,
    "img-src data:",
    `connect-src ${frozen ? "'none'" : "'self'"}`,
    "base-uri 'none'",
    "form-action 'none'"
  ].join("; ")
  return `${opening}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>AWR board</title>
<link rel="icon" href="${icon}">
<style>${style}</style>
</head>
<body>
<noscript>The board needs JavaScript. In a terminal, awr status shows the same work.</noscript>
<div id="board"></div>
${embedded("frozen", frozen)}${embedded("control", control)}
<script>${script}</script>
</body>
</html>
`
}
