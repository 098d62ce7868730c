// Writes docs/reference/ from the catalog.
import * as Effect from "effect/Effect"
import { writeFileSync } from "node:fs"
import { referencePages } from "../src/programs/reference/pages.ts"

for (const [path, text] of Object.entries(await Effect.runPromise(referencePages))) {
  writeFileSync(new URL(`../${path}`, import.meta.url), text)
}
