import type { Headless } from "../../../services/ClientHooks.ts"

export const headless: Headless = {
  command: ({ awr, checks }) => ({
    argv: [
      "copilot",
      "--no-ask-user",
      "--allow-tool=write",
      ...[`${awr}:*`, ...checks].map((line) => `--allow-tool=shell(${line})`)
    ]
  })
}
