import { readFileSync } from "node:fs"
import { join } from "node:path"
import { repository } from "./project.ts"

/** The lines of the first code block under one of the README's headings. */
export const readmeBlock = (heading) =>
  readFileSync(join(repository, "README.md"), "utf8")
    .split(`\n## ${heading}\n`)[1]
    .match(/```\w+\n([^]*?)\n```/)[1]
    .split("\n")
