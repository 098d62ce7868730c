import * as Effect from "effect/Effect"
import { loadCatalog } from "../runtime/catalog.ts"
import { cliPage } from "./cli.ts"
import { errorsPage } from "./errors.ts"
import { mcpPage } from "./mcp.ts"

/** The generated pages of the manual, by path. */
export const referencePages = Effect.all({
  "docs/reference/cli.md": Effect.map(loadCatalog, cliPage),
  "docs/reference/mcp.md": mcpPage,
  "docs/reference/errors.md": Effect.sync(errorsPage)
})
