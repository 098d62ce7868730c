import { readFileSync } from "node:fs"
import { join } from "node:path"
import { repository } from "./project.ts"

/**
 * The commands of a page, in order. Each line of an `sh` block is one. In a `console` block each follows `$ `, and
 * `shown` is what the page says that it prints.
 */
export const stepsIn = (page) =>
  [...readFileSync(join(repository, page), "utf8").matchAll(/^```(sh|console)\n([^]*?)\n```/gm)].flatMap(
    ([, kind, text]) =>
      (kind === "sh" ? text.split("\n") : text.split(/^\$ /m).slice(1)).map((part) => {
        const [line, ...shown] = part.trimEnd().split("\n")
        return { command: line.replace(/\s+# .*/, ""), shown: kind === "sh" ? undefined : shown }
      })
  )

export const commandsIn = (page) => stepsIn(page).map(({ command }) => command)
